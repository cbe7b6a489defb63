package batch

import (
	"errors"
	"slices"
	"time"

	"lockstock/internal/platform/panics"
)

const maxProbes = 8

type keyState int

const (
	free  keyState = iota
	inUse          // by a running batch
	stuck          // under suspicion until a probe gets through
)

// stateOf returns the worst state among keys.
func (b *Batcher[J]) stateOf(keys []string) keyState {
	worst := free
	for _, key := range keys {
		worst = max(worst, b.keys[key])
	}
	return worst
}

// stuckTooLong reports whether a key has been stuck for longer than a job would wait. Its jobs are then
// rejected at once, so that they fill neither the queue nor their callers' time.
func (b *Batcher[J]) stuckTooLong(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		since, isStuck := b.stuckSince[key]
		return isStuck && time.Since(since) > b.options.Timeout
	})
}

// take removes the next batch from the queue, and marks its keys as in use.
func (b *Batcher[J]) take() []*ticket[J] {
	var batch []*ticket[J]
	load, now := 0, time.Now()
	taken := map[string]bool{}
	promised := map[string]bool{} // to a job that was passed over, or one with many keys would starve
	b.waiting = slices.DeleteFunc(b.waiting, func(t *ticket[J]) bool {
		if len(batch) == b.options.MaxJobs || now.After(t.deadline) {
			return false
		}
		state := b.stateOf(t.keys)
		if state == stuck {
			return false // with no promise: one stuck key must not hold up the others
		}
		newKeys, overtakes := 0, false
		for _, key := range t.keys {
			overtakes = overtakes || promised[key]
			if !taken[key] {
				newKeys++
			}
		}
		fits := batch == nil || (newKeys == 0 || len(taken)+newKeys <= b.options.MaxKeys) && load+len(t.keys) <= b.options.MaxLoad
		if state == inUse || overtakes || !fits {
			mark(promised, t.keys)
			return false
		}
		mark(taken, t.keys)
		batch, load = append(batch, t), load+len(t.keys)
		return true
	})
	for key := range taken {
		b.keys[key] = inUse
	}
	return batch
}

func mark(set map[string]bool, keys []string) {
	for _, key := range keys {
		set[key] = true
	}
}

// split sends a blocked batch back to the head of the queue and tries each of its keys alone.
// The healthy keys are free again at once, and the stuck one waits by itself, in no worker.
func (b *Batcher[J]) split(batch []*ticket[J]) {
	b.waiting = slices.Concat(batch, b.waiting)
	b.watchDeadlines()
	for _, t := range batch {
		for _, key := range t.keys {
			if b.keys[key] != stuck {
				b.keys[key], b.stuckSince[key] = stuck, time.Now()
				b.working.Go(func() { b.probe(key) })
			}
		}
	}
}

func (b *Batcher[J]) probe(key string) {
	for blocked := true; blocked; {
		b.probes <- struct{}{}
		blocked = !b.isClosed() && errors.Is(panics.Catch(func() error { return b.options.Probe(key) }), ErrBlocked)
		<-b.probes
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.keys, key)
	delete(b.stuckSince, key)
	b.startWorker()
}

func (b *Batcher[J]) isClosed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.closed
}
