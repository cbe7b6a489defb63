package locktest_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"lockstock/internal/platform/lock"
	"lockstock/internal/platform/lock/locktest"
)

// broken is a sound backend with a fault in each lease.
type broken struct {
	lock.Backend
	fault func(faulty) lock.Lease
}

func (b broken) Lease(claim lock.Claim) (lock.Lease, error) {
	lease, err := b.Backend.Lease(claim)
	return b.fault(faulty{lease, claim.Name}), err
}

type faulty struct {
	lock.Lease
	name string
}

// admitsAll grants a lock that is taken, and says nothing of it when it is released.
type admitsAll struct{ faulty }

func (l admitsAll) Acquire(ctx context.Context) error {
	return except(lock.ErrBusy, l.Lease.Acquire(ctx))
}
func (l admitsAll) Release(ctx context.Context) error {
	return except(lock.ErrLost, l.Lease.Release(ctx))
}

func except(ignored, err error) error {
	if errors.Is(err, ignored) {
		return nil
	}
	return err
}

type neverRenews struct{ faulty }

func (neverRenews) Renew(context.Context) error { return nil }

// deletesAnyLock releases without looking whose lock it is.
type deletesAnyLock struct {
	faulty
	erase func(string) error
}

func (l deletesAnyLock) Release(ctx context.Context) error {
	return errors.Join(l.Lease.Release(ctx), l.erase(l.name))
}

// neverCleansUp releases only what it knows that it holds.
type neverCleansUp struct {
	faulty
	held bool
}

func (l *neverCleansUp) Acquire(ctx context.Context) error {
	err := l.Lease.Acquire(ctx)
	l.held = err == nil
	return err
}

func (l *neverCleansUp) Release(ctx context.Context) error {
	if !l.held {
		return lock.ErrLost
	}
	return l.Lease.Release(ctx)
}

func TestTheChecksRejectABrokenBackend(t *testing.T) {
	sound := locktest.Miniredis(t)
	admitting := func(l faulty) lock.Lease { return admitsAll{l} }
	for name, c := range map[string]struct {
		fault   func(faulty) lock.Lease
		check   locktest.Check
		verdict string
	}{
		"admits all, by counting":  {admitting, locktest.Exclusion, "two holders"},
		"admits all, by Porcupine": {admitting, locktest.Linearizable, "not linearizable"},
		"never renews":             {func(l faulty) lock.Lease { return neverRenews{l} }, locktest.ThreeLeases, "what another holds"},
		"deletes any lock":         {func(l faulty) lock.Lease { return deletesAnyLock{l, sound.Erase} }, locktest.LateUnlock, "what another holds"},
		"never cleans up":          {func(l faulty) lock.Lease { return &neverCleansUp{faulty: l} }, locktest.CancelledWait, "left 2 contenders"},
	} {
		t.Run(name, func(t *testing.T) {
			target := sound
			target.Connect = func(tb testing.TB, ttl time.Duration, route func(string) string) lock.Backend {
				return broken{sound.Connect(tb, ttl, route), c.fault}
			}
			if verdict := c.check.Verdict(t, target); verdict == nil || !strings.Contains(verdict.Error(), c.verdict) {
				t.Errorf("the verdict is %v, want one that says %q", verdict, c.verdict)
			}
		})
	}
}
