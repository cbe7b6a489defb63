package locktest

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"lockstock/internal/platform/lock"
)

// Exclusion checks that no two are inside at once, in one process or in two.
func Exclusion(r *rig) {
	lockers := []*lock.Locker{r.process(LongTTL), r.process(LongTTL)}
	var inside atomic.Int32
	r.together(6, func(i int) {
		for range 10 {
			held := r.granted(lockers[i%2].Lock(r.ctx, r.name))
			if inside.Add(1) > 1 {
				r.failf("two holders are inside")
			}
			time.Sleep(time.Millisecond) // the work
			inside.Add(-1)
			r.unlock(held)
		}
	})
	r.awaitContenders(r.name, 0)
}

// Refusal checks that a try, and a wait that runs out, say busy and leave no trace.
func Refusal(r *rig) {
	a, b := r.process(LongTTL), r.process(LongTTL)
	held := r.granted(a.TryLock(r.ctx, r.name))
	r.refused(a.TryLock(r.ctx, r.name))
	r.refused(b.TryLock(r.ctx, r.name))
	r.refused(b.LockWithin(r.ctx, 100*time.Millisecond, r.name))
	r.unlock(held)
	r.granted(a.TryLock(r.ctx, r.name))
}

// ExactNames checks that names which a server might confuse are separate locks.
func ExactNames(r *rig) {
	names := []string{
		"abc", "ABC", "abc ", "7", "007", "7.0", "a/b", "a%2Fb", "a", "/", ".", "..", "%2E", "{a}", "}", "{}", "a}:line",
		"{now_ms}", "it's ?", `back\`, "@name", "nul", "nul\x00", "nul\x00x", "line\nbreak", "é", "e\u0301", "秒杀😀\uffff",
		strings.Repeat("锁", lock.MaxNameBytes/3), strings.Repeat("锁", lock.MaxNameBytes/3-1) + "abc",
	}
	a, b := r.process(LongTTL), r.process(LongTTL)
	held := r.granted(a.TryLock(r.ctx, names...))
	for _, name := range names {
		r.refused(b.TryLock(r.ctx, name))
	}
	r.unlock(held)
	r.unlock(r.granted(b.TryLock(r.ctx, names...)))
}

// AllOrNone checks that failing to get one name gives back the others.
func AllOrNone(r *rig) {
	a, b := r.process(LongTTL), r.process(LongTTL)
	first, second, third := r.name+"1", r.name+"2", r.name+"3"
	r.granted(a.Lock(r.ctx, second))
	r.refused(b.LockWithin(r.ctx, 50*time.Millisecond, third, second, first))
	r.granted(a.TryLock(r.ctx, first, third))
}

// OppositeOrders checks that asking for A,B and for B,A does not deadlock.
func OppositeOrders(r *rig) {
	lockers := []*lock.Locker{r.process(LongTTL), r.process(LongTTL)}
	orders := [][]string{{r.name + "A", r.name + "B"}, {r.name + "B", r.name + "A", r.name + "B"}}
	r.together(2, func(i int) {
		for range 15 {
			r.unlock(r.granted(lockers[i].Lock(r.ctx, orders[i]...)))
		}
	})
}

// Reentrancy checks that a holder does not wait for itself, and that only its
// last unlock releases.
func Reentrancy(r *rig) {
	a, b := r.process(LongTTL), r.process(LongTTL)
	outer := r.granted(a.Lock(r.ctx, r.name))
	inner := r.granted(a.TryLock(outer.Context(), r.name, r.name+"extra"))
	r.unlock(inner)
	r.refused(b.TryLock(r.ctx, r.name))
	r.granted(b.TryLock(r.ctx, r.name+"extra"))
	r.unlock(outer)
	r.granted(b.TryLock(r.ctx, r.name))
}

// Sharing checks that readers overlap but do not pass a waiting writer, or else
// that the backend says it has no shared locks.
func Sharing(r *rig) {
	a, b, c := r.process(LongTTL), r.process(LongTTL), r.process(LongTTL)
	if !r.Shared {
		r.want("a shared lock", r.keep(a.RLock(r.ctx, r.name)), lock.ErrNoShared)
		return
	}
	first, second := r.granted(a.RLock(r.ctx, r.name)), r.granted(b.TryRLock(r.ctx, r.name))
	r.refused(c.TryLock(r.ctx, r.name))

	writer := r.queue(2, c.Lock)
	r.refused(a.TryRLock(r.ctx, r.name))
	third, fourth := r.queue(3, a.RLock), r.queue(4, b.RLock)

	var reading atomic.Bool
	reading.Store(true)
	r.spawn(func() {
		held := writer()
		if reading.Load() {
			r.failf("a writer got in beside a reader")
		}
		r.refused(a.RLockWithin(r.ctx, 50*time.Millisecond, r.name))
		r.unlock(held)
	})
	r.unlock(second) // the node that the writer watches, but not the last to block it
	r.refused(b.LockWithin(r.ctx, 100*time.Millisecond, r.name))
	reading.Store(false)
	r.unlock(first)
	third()
	fourth()
}

// CancelledWait checks that a waiter who gives up is out of line at once.
func CancelledWait(r *rig) {
	a, b := r.process(LongTTL), r.process(LongTTL)
	held := r.granted(a.Lock(r.ctx, r.name))
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	join := r.spawn(func() { r.want("a cancelled wait", r.keep(b.Lock(ctx, r.name)), context.Canceled) })
	r.awaitContenders(r.name, 2)
	cancel()
	join()
	if contenders, err := r.Contenders(r.name); err != nil || contenders != 1 {
		r.failf("a cancelled wait left %d contenders (%v), want only the holder", contenders, err)
	}
	r.unlock(held)
	r.granted(a.TryLock(r.ctx, r.name))
}
