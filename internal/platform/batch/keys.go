package batch

import (
	"errors"
	"slices"
	"time"
)

const maxProbes = 8

type keyState int

const (
	free  keyState = iota
	inUse          // by a running batch
	stuck          // under suspicion until a probe gets through
)

// stateOf returns the worst state among keys.
func (g *Gatherer[J]) stateOf(keys []string) keyState {
	worst := free
	for _, key := range keys {
		worst = max(worst, g.keys[key])
	}
	return worst
}

// isHopeless reports whether a key has been stuck for longer than a job would wait. Its jobs are then
// turned away at once, so that they fill neither the queue nor their callers' time.
func (g *Gatherer[J]) isHopeless(keys []string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		since, isStuck := g.stuckSince[key]
		return isStuck && time.Since(since) > g.options.Patience
	})
}

// take removes the next batch from the queue, and marks its keys as in use.
func (g *Gatherer[J]) take() []*ticket[J] {
	var batch []*ticket[J]
	load, now := 0, time.Now()
	taken := map[string]bool{}
	promised := map[string]bool{} // to a job that was passed over, or one with many keys would starve
	g.waiting = slices.DeleteFunc(g.waiting, func(t *ticket[J]) bool {
		if len(batch) == g.options.MaxJobs || now.After(t.deadline) {
			return false
		}
		state := g.stateOf(t.keys)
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
		fits := batch == nil || (newKeys == 0 || len(taken)+newKeys <= g.options.MaxKeys) && load+len(t.keys) <= g.options.MaxLoad
		if state == inUse || overtakes || !fits {
			mark(promised, t.keys)
			return false
		}
		mark(taken, t.keys)
		batch, load = append(batch, t), load+len(t.keys)
		return true
	})
	for key := range taken {
		g.keys[key] = inUse
	}
	return batch
}

func mark(set map[string]bool, keys []string) {
	for _, key := range keys {
		set[key] = true
	}
}

// split sends a blocked batch back to the head of the queue and tries each of its keys alone.
// The healthy keys are free again at once, and the stuck one waits by itself, in no lane.
func (g *Gatherer[J]) split(batch []*ticket[J]) {
	g.waiting = slices.Concat(batch, g.waiting)
	g.watchDeadlines()
	for _, t := range batch {
		for _, key := range t.keys {
			if g.keys[key] != stuck {
				g.keys[key], g.stuckSince[key] = stuck, time.Now()
				g.working.Go(func() { g.probe(key) })
			}
		}
	}
}

func (g *Gatherer[J]) probe(key string) {
	for blocked := true; blocked; {
		g.probes <- struct{}{}
		blocked = !g.isClosed() && errors.Is(g.options.Probe(key), ErrBlocked)
		<-g.probes
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.keys, key)
	delete(g.stuckSince, key)
	g.startLane()
}

func (g *Gatherer[J]) isClosed() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.closed
}
