package locktest

import (
	"slices"
	"sync/atomic"
	"time"

	"lockstock/internal/platform/lock"
)

// NoBarging checks that a holder who relocks at once finds the waiter ahead of it.
func NoBarging(r *rig) {
	a, b := r.process(LongTTL), r.process(LongTTL)
	held := r.granted(a.Lock(r.ctx, r.name))
	turn := r.queue(1, b.Lock)
	r.unlock(held)
	r.refused(a.TryLock(r.ctx, r.name))
	turn()
}

// NoStarvation checks that three processes that relock without a pause all get
// their share of the turns.
func NoStarvation(r *rig) {
	const rounds, fairShare = 40, 10
	lockers := []*lock.Locker{r.process(LongTTL), r.process(LongTTL), r.process(LongTTL)}
	for _, locker := range lockers {
		r.unlock(r.granted(locker.Lock(r.ctx, r.name))) // so that none spends its turns connecting
	}
	turns := make([]int, len(lockers))
	var over atomic.Bool
	r.together(len(lockers), func(i int) {
		for !over.Load() {
			held := r.granted(lockers[i].Lock(r.ctx, r.name))
			time.Sleep(5 * time.Millisecond) // the work
			if turns[i]++; turns[i] == rounds {
				over.Store(true)
			}
			r.unlock(held)
		}
	})
	if slices.Min(turns) < fairShare {
		r.failf("the processes had %v turns", turns)
	}
}

// InOrder checks that waiters are served as they came. It is not part of [Run],
// since a lock row has room to name only one of them.
func InOrder(r *rig) {
	lockers := []*lock.Locker{r.process(LongTTL), r.process(LongTTL)}
	held := r.granted(lockers[0].Lock(r.ctx, r.name))
	turns := make([]func() *lock.Held, 5)
	for i := range turns {
		turns[i] = r.queue(i+1, lockers[i%2].Lock)
	}
	for _, turn := range turns {
		r.unlock(held)
		held = turn()
	}
}
