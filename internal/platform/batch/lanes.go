package batch

import (
	"errors"
	"time"
)

// linger keeps a lane's goroutine for the next job. A new one would have to grow its stack again,
// which is a twentieth of a lone order's time.
const linger = 20 * time.Millisecond

// crowd is the size of batch after which more jobs are surely on their way.
const crowd = 8

// startLane sees to it that a lane will look at the queue soon, unless all are running batches.
func (g *Gatherer[J]) startLane() {
	if len(g.waiting) == 0 || g.looking > 0 || g.lanes == g.options.Lanes {
		return
	}
	g.lanes++
	g.looking++
	select {
	case g.wake <- struct{}{}:
	default:
		g.working.Go(g.lane)
	}
}

func (g *Gatherer[J]) lane() {
	for {
		for batch := g.next(); batch != nil; batch = g.next() {
			g.settle(batch, g.run(batch))
		}
		select {
		case <-g.wake:
		case <-time.After(linger):
			return
		}
	}
}

// next returns a lane's next batch, or nil if it has nothing to do.
func (g *Gatherer[J]) next() []*ticket[J] {
	if g.crowded.Load() {
		time.Sleep(g.options.CrowdPause)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.looking--
	batch := g.take()
	if batch == nil {
		g.lanes--
	} else {
		g.startLane()
	}
	return batch
}

func (g *Gatherer[J]) run(batch []*ticket[J]) error {
	g.crowded.Store(len(batch) >= crowd)
	jobs := make([]J, len(batch))
	for i, t := range batch {
		jobs[i] = t.job
	}
	return g.options.Run(jobs)
}

// settle answers a batch that has run.
func (g *Gatherer[J]) settle(batch []*ticket[J], err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.looking++
	if errors.Is(err, ErrBlocked) {
		if !g.closed {
			g.split(batch)
			return
		}
		err = ErrBusy
	}
	for _, t := range batch {
		for _, key := range t.keys {
			delete(g.keys, key)
		}
		t.finish(err)
	}
}
