package batch

import (
	"slices"
	"time"
)

// A Batch is the jobs that run together.
type Batch[J any] struct {
	Jobs []J

	tickets []*ticket[J]
	keys    map[string]bool
	load    int
	batcher *Batcher[J] // nil if the batch cannot grow
}

// TopUp adds the jobs that arrived before a given time, and need no key but the batch's. It reports whether there were any.
// Run can call it after a wait, so that those who came meanwhile need not go through the same wait again.
func (batch *Batch[J]) TopUp(arrivedBefore time.Time) bool {
	b, had := batch.batcher, len(batch.Jobs)
	if b == nil {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.fill(batch, 0, func(t *ticket[J]) bool { return t.arrived.Before(arrivedBefore) })
	return len(batch.Jobs) > had
}

// take removes the next batch from the queue, and marks its keys as in use. It returns nil if no job can run.
func (b *Batcher[J]) take() *Batch[J] {
	batch := &Batch[J]{keys: map[string]bool{}, batcher: b}
	if b.fill(batch, b.options.MaxKeys, func(*ticket[J]) bool { return true }); batch.Jobs == nil {
		return nil
	}
	for key := range batch.keys {
		b.keys[key] = inUse
	}
	return batch
}

// fill moves jobs from the queue to a batch. A job can bring new keys, up to maxKeys in all.
func (b *Batcher[J]) fill(batch *Batch[J], maxKeys int, wanted func(*ticket[J]) bool) {
	now := time.Now()
	promised := map[string]bool{} // to a job that was passed over, or one with many keys would starve
	b.waiting = slices.DeleteFunc(b.waiting, func(t *ticket[J]) bool {
		if len(batch.Jobs) == b.options.MaxJobs || b.isOverdue(t, now) {
			return false
		}
		state, newKeys, overtakes := free, 0, false
		for _, key := range t.keys {
			overtakes = overtakes || promised[key]
			if !batch.keys[key] {
				state, newKeys = max(state, b.keys[key]), newKeys+1
			}
		}
		if state == stuck {
			return false // with no promise: one stuck key must not hold up the others
		}
		fits := batch.Jobs == nil || (newKeys == 0 || len(batch.keys)+newKeys <= maxKeys) && batch.load+len(t.keys) <= b.options.MaxLoad
		if state == inUse || overtakes || !fits || !wanted(t) {
			mark(promised, t.keys)
			return false
		}
		mark(batch.keys, t.keys)
		batch.Jobs, batch.tickets, batch.load = append(batch.Jobs, t.job), append(batch.tickets, t), batch.load+len(t.keys)
		return true
	})
}

func mark(set map[string]bool, keys []string) {
	for _, key := range keys {
		set[key] = true
	}
}
