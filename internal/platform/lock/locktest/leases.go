package locktest

import (
	"crypto/rand"
	"errors"
	"time"

	"lockstock/internal/platform/lock"
)

// ThreeLeases checks that a holder keeps its lock for as long as it works.
func ThreeLeases(r *rig) {
	a, b := r.process(ShortTTL), r.process(LongTTL)
	held := r.granted(a.Lock(r.ctx, r.name))
	r.refused(b.LockWithin(r.ctx, 3*ShortTTL, r.name))
	r.want("the holder's context", held.Context().Err(), nil)
	r.unlock(held)
}

// LossIsSignalled checks that a renewal finds out a lock that the server has
// forgotten, and does not bring it back.
func LossIsSignalled(r *rig) {
	held := r.granted(r.process(ShortTTL).Lock(r.ctx, r.name))
	r.want("erasing", r.Erase(r.name), nil)
	r.awaitLoss(held)
	r.granted(r.process(LongTTL).TryLock(r.ctx, r.name))
	r.want("unlocking a lost lock", held.Unlock(), lock.ErrLost)
}

// LateUnlock checks that a holder who has not heard of its loss is told by
// Unlock, and leaves the next holder alone.
func LateUnlock(r *rig) {
	a, b := r.process(LongTTL), r.process(LongTTL)
	late := r.granted(a.Lock(r.ctx, r.name))
	r.want("erasing", r.Erase(r.name), nil)
	next := r.granted(b.TryLock(r.ctx, r.name))
	r.want("a late unlock", late.Unlock(), lock.ErrLost)
	r.refused(a.TryLock(r.ctx, r.name))
	r.unlock(next)
}

// DeadHolder checks that a lock that is never released passes on, and that its
// old owner can then no longer renew it.
func DeadHolder(r *rig) {
	lease, die := r.doomed(nil)
	die()
	r.granted(r.process(LongTTL).Lock(r.ctx, r.name))
	if lease.Renew(r.ctx) == nil {
		r.failf("a dead holder renewed its successor's lock")
	}
}

// DeadWaiter checks that a place in line that is never given up does not block
// the line for ever.
func DeadWaiter(r *rig) {
	a := r.process(LongTTL)
	held := r.granted(a.Lock(r.ctx, r.name))
	_, die := r.doomed(lock.ErrBusy)
	die()
	r.unlock(held)
	r.granted(a.Lock(r.ctx, r.name))
}

// doomed makes one attempt without a Locker, so that nothing renews or releases
// it, for a process that falls silent when it dies.
func (r *rig) doomed(outcome error) (lease lock.Lease, die func()) {
	link := NewLink(r.tb)
	backend := r.Connect(r.tb, ShortTTL, link.Route)
	lease, err := backend.Lease(lock.Claim{Name: r.name, Owner: rand.Text(), TTL: ShortTTL, Waits: true, Lost: func(error) {}})
	r.want("preparing a claim", err, nil)
	r.tb.Cleanup(func() {
		_ = lease.Release(r.ctx) // frees memory; the context has ended
		_ = backend.Close()
	})
	r.want("the doomed attempt", lease.Acquire(r.ctx), outcome)
	return lease, link.Cut
}

// CutOffHolder checks that a holder whose requests vanish is told of its loss
// before anyone else gets in, and can lock again when the network is back.
func CutOffHolder(r *rig) {
	link := NewLink(r.tb)
	a := r.Locker(r.tb, ShortTTL, link.Route)
	held := r.granted(a.Lock(r.ctx, r.name))
	turn := r.queue(1, r.process(LongTTL).Lock)
	link.DropRequests()
	next := turn()
	if held.Context().Err() == nil {
		r.failf("the lock passed on before its holder was told")
	}
	r.awaitLoss(held)
	link.Heal()
	r.want("unlocking a lost lock", held.Unlock(), lock.ErrLost)
	r.unlock(next)
	for r.keep(a.Lock(r.ctx, r.name)) != nil { // a pool may hold broken connections
		r.want("locking again", r.ctx.Err(), nil)
		time.Sleep(10 * time.Millisecond)
	}
}

// LostAnswer checks that a grant which the contender never heard of is undone,
// long before it would run out.
func LostAnswer(r *rig) {
	link := NewLink(r.tb)
	a := r.Locker(r.tb, LongTTL, link.Route)
	r.unlock(r.granted(a.Lock(r.ctx, r.name))) // from now on, the first request about the name is the one that locks
	link.DropAnswersFrom(r.name)
	join := r.spawn(func() {
		if held, err := a.Lock(r.ctx, r.name); err == nil { // a Cluster client asks again by itself
			r.unlock(held)
		}
	})
	r.awaitContenders(r.name, 1)
	link.Heal()
	join()
	r.awaitContenders(r.name, 0)
}

// SilenceIsNotBusy checks that a server that does not answer is an error of its
// own, even when the wait runs out first.
func SilenceIsNotBusy(r *rig) {
	link := NewLink(r.tb)
	a := r.Locker(r.tb, LongTTL, link.Route)
	r.unlock(r.granted(a.Lock(r.ctx, r.name)))
	link.DropRequests()
	defer link.Heal()
	if err := r.keep(a.LockWithin(r.ctx, 10*time.Millisecond, r.name)); err == nil || errors.Is(err, lock.ErrBusy) {
		r.failf("locking without an answer: got %v, want the backend's failure", err)
	}
}
