package service

import (
	"slices"
	"time"

	"lockstock/internal/platform/batch"
	"lockstock/internal/shop"
	"lockstock/internal/stock"
	"lockstock/internal/store"
)

// An attempt is one try at committing a batch.
type attempt struct {
	*batch.Batch[*job]
	skus       []string // of all the jobs, sorted: locks that are always taken in one order cannot deadlock
	strategy   stock.Strategy
	began      time.Time // of the first
	duplicates int       // only after one is it worth asking which tokens and references are taken
}

func batchOf(jobs ...*job) *batch.Batch[*job] { return &batch.Batch[*job]{Jobs: jobs} }

func newAttempt(b *batch.Batch[*job], strategy stock.Strategy) attempt {
	skus := make([]string, 0, len(b.Jobs))
	for _, j := range b.Jobs {
		skus = append(skus, j.skus...)
	}
	slices.Sort(skus)
	return attempt{Batch: b, skus: slices.Compact(skus), strategy: strategy, began: time.Now()}
}

// load makes the unit of work: the guarded SKUs, and the other rows that the commands need.
func (a attempt) load(guard *stock.Guard) (*shop.UnitOfWork, error) {
	work := shop.NewUnitOfWork(guard.SKUs, guard.Now)
	reads := work.NewReadSet()
	reads.Clock = a.admitLatecomers(guard)
	for _, j := range a.Jobs {
		j.command.Reads(reads)
	}
	if a.duplicates > 0 {
		reads.IncludeNewKeys()
	}
	return work, store.Load(guard.DB, work, reads)
}

// admitLatecomers adds the commands that came while the batch waited for its SKUs. None may be decided on a read
// from before it came, or a buyer could be told "sold out" after a restock. Locked rows stay as they were read,
// so only the time that came with them is then too old.
func (a attempt) admitLatecomers(guard *stock.Guard) (needsClock bool) {
	if time.Since(a.began) > retryFor/2 {
		return false // they are better off with a batch that has all its retries left
	}
	a.TopUp(guard.AskedAt)
	return guard.RowsLocked && a.TopUp(time.Now())
}
