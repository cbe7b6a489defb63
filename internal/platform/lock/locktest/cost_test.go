package locktest_test

import (
	"fmt"
	"testing"

	"lockstock/internal/platform/lock/locktest"
	"lockstock/test/support/testenv"
)

// BenchmarkLockAndUnlock measures what a batch pays for locks that are free.
func BenchmarkLockAndUnlock(b *testing.B) {
	for _, backend := range []struct {
		name   string
		target func(testing.TB) locktest.Target
	}{{"redis", locktest.Redis}, {"lockrow", locktest.MySQL}, {"zookeeper", locktest.ZooKeeper}} {
		for _, count := range []int{1, 100} {
			b.Run(fmt.Sprintf("%s/names=%d", backend.name, count), func(b *testing.B) {
				locker := backend.target(b).Locker(b, locktest.LongTTL, locktest.Direct)
				names := make([]string, count)
				for i := range names {
					names[i] = fmt.Sprint("sku:", i)
				}
				cycle := func() {
					held, err := locker.Lock(b.Context(), names...)
					testenv.Must(b, err)
					testenv.Must(b, held.Unlock())
				}
				cycle() // makes the rows and nodes
				for b.Loop() {
					cycle()
				}
			})
		}
	}
}
