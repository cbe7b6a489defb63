package service

import (
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"lockstock/internal/platform/batch"
	"lockstock/internal/shop"
	"lockstock/internal/stock"
)

func TestABatchThatHasUsedHalfItsRetriesAdmitsNobody(t *testing.T) {
	for retrying, want := range map[time.Duration]int{retryFor / 2: 2, retryFor/2 + time.Millisecond: 1} {
		synctest.Test(t, func(t *testing.T) {
			var sizes []int
			writes := batch.New(batch.Options[*job]{
				Run: func(b *batch.Batch[*job]) error {
					a := newAttempt(b, nil)
					time.Sleep(retrying)
					a.admitLatecomers(&stock.Guard{AskedAt: time.Now()})
					sizes = append(sizes, len(a.Jobs))
					return nil
				},
				Keys:    func(j *job) []string { return j.skus },
				Workers: 1, MaxJobs: 2, MaxKeys: 1, MaxLoad: 2, MaxWaiting: 2, Timeout: timeout,
			})
			var buyers sync.WaitGroup
			for range 2 {
				buyers.Go(func() {
					if err := writes.Do(newJob(shop.Touch("a"))); err != nil {
						t.Error(err)
					}
				})
				synctest.Wait()
			}
			buyers.Wait()
			writes.Close()
			if sizes[0] != want {
				t.Errorf("after %v the batch had %d commands, want %d", retrying, sizes[0], want)
			}
		})
	}
}
