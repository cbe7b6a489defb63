package batch

import (
	"errors"
	"time"

	"lockstock/internal/platform/panics"
)

// linger keeps a worker's goroutine for the next job. A new one would have to grow its stack again,
// which is a twentieth of a lone order's time.
const linger = 20 * time.Millisecond

// crowd is the size of batch after which more jobs are surely on their way.
const crowd = 8

// startWorker sees to it that a worker will look at the queue soon, unless all are running batches.
func (b *Batcher[J]) startWorker() {
	if len(b.waiting) == 0 || b.looking > 0 || b.workers == b.options.Workers {
		return
	}
	b.workers++
	b.looking++
	select {
	case b.wake <- struct{}{}:
	default:
		b.working.Go(b.worker)
	}
}

func (b *Batcher[J]) worker() {
	for {
		for batch := b.next(); batch != nil; batch = b.next() {
			blocked := b.run(batch)
			b.settle(batch.tickets, blocked)
		}
		select {
		case <-b.wake:
		case <-time.After(linger):
			return
		}
	}
}

// next returns a worker's next batch, or nil if it has nothing to do.
func (b *Batcher[J]) next() *Batch[J] {
	if b.crowded.Load() {
		time.Sleep(b.options.CrowdPause)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.looking--
	batch := b.take()
	if batch == nil {
		b.workers--
	} else {
		b.startWorker()
	}
	return batch
}

// run leaves each job's error in its ticket, unless the batch was blocked.
func (b *Batcher[J]) run(batch *Batch[J]) (blocked bool) {
	b.crowded.Store(len(batch.Jobs) >= crowd)
	err := b.attempt(batch)
	if blocked = errors.Is(err, ErrBlocked); !blocked {
		b.assign(err, batch, time.Now().Add(b.options.Timeout))
	}
	return blocked
}

func (b *Batcher[J]) attempt(batch *Batch[J]) error {
	return panics.Catch(func() error { return b.options.Run(batch) })
}

// assign gives an error to the jobs that it belongs to. One job's trouble must not fail the others.
func (b *Batcher[J]) assign(err error, batch *Batch[J], deadline time.Time) {
	if errors.Is(err, ErrBlocked) {
		err = ErrBusy
	}
	if err == nil || errors.Is(err, ErrBusy) || len(batch.Jobs) == 1 || b.options.Isolate == nil || !b.options.Isolate(err) {
		for _, t := range batch.tickets {
			t.err = err
		}
		return
	}
	middle := (len(batch.Jobs) + 1) / 2
	for _, half := range []*Batch[J]{{Jobs: batch.Jobs[:middle], tickets: batch.tickets[:middle]}, {Jobs: batch.Jobs[middle:], tickets: batch.tickets[middle:]}} {
		if err = ErrBusy; time.Now().Before(deadline) {
			err = b.attempt(half)
		}
		b.assign(err, half, deadline)
	}
}

// settle answers a batch that has run.
func (b *Batcher[J]) settle(batch []*ticket[J], blocked bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.looking++
	if blocked && !b.closed {
		b.split(batch)
		return
	}
	for _, t := range batch {
		for _, key := range t.keys {
			delete(b.keys, key)
		}
		if blocked {
			t.err = ErrBusy
		}
		t.done.Done()
	}
}
