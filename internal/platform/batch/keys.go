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
