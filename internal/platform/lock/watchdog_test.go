package lock_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"lockstock/internal/platform/lock"
	"lockstock/test/support/testenv"
)

func TestTheWatchdogRenewsThreeTimesALeaseUntilUnlock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := new(fake)
		held := hold(t.Context(), t, backend.locker(), "a")
		time.Sleep(ttl + time.Millisecond)
		testenv.Must(t, held.Unlock())
		time.Sleep(ttl)
		wantSent(t, backend, "acquire a", "renew a", "renew a", "renew a", "release a")
	})
}

func TestWhenTheHolderIsTold(t *testing.T) {
	slowGrant := slowOn("acquire a", time.Second)
	for name, c := range map[string]struct {
		backend *fake
		after   time.Duration
	}{
		"a renewal is refused": {answering(map[string]error{"renew a": lock.ErrLost}), ttl / 3},
		"renewals fail":        {answering(map[string]error{"renew a": errDown}), ttl * 4 / 5},
		"a renewal hangs":      {slowOn("renew a", time.Hour), ttl * 4 / 5},
		"the lease began before its answer came": {&fake{answer: func(ctx context.Context, request string) error {
			if request == "renew a" {
				return errDown
			}
			return slowGrant.answer(ctx, request)
		}}, ttl * 4 / 5},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				locker, start := c.backend.locker(), time.Now()
				held := hold(t.Context(), t, locker, "a", "b")
				inner := hold(held.Context(), t, locker, "a")
				<-held.Context().Done()
				if after := time.Since(start); after != c.after {
					t.Errorf("told after %v, want %v", after, c.after)
				}
				synctest.Wait()
				wantError(t, context.Cause(held.Context()), lock.ErrLost)
				wantError(t, context.Cause(inner.Context()), lock.ErrLost)
				_, err := locker.Lock(context.WithoutCancel(held.Context()), "a")
				wantError(t, err, lock.ErrLost)
				wantError(t, inner.Unlock(), lock.ErrLost)
				wantError(t, held.Unlock(), lock.ErrLost)
				time.Sleep(time.Minute) // for a renewal that hangs
			})
		})
	}
}

func TestABriefOutageCostsNoLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(ttl * 2 / 3)
		backend := &fake{answer: func(_ context.Context, request string) error {
			if request == "renew a" && time.Now().Before(back) {
				return errDown
			}
			return nil
		}}
		held := hold(t.Context(), t, backend.locker(), "a")
		time.Sleep(3 * ttl)
		testenv.Must(t, errors.Join(held.Context().Err(), held.Unlock()))
	})
}

func TestAGrantThatCameTooLateIsNotHandedOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := slowOn("acquire a", ttl*9/10)
		_, err := backend.locker().Lock(t.Context(), "a")
		wantError(t, err, lock.ErrLost)
		wantSent(t, backend, "acquire a", "release a")
	})
}

func TestLosingOneNameEndsTheWaitForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := answering(map[string]error{"renew a": lock.ErrLost, "acquire b": lock.ErrBusy}).locker().Lock(t.Context(), "a", "b")
		wantError(t, err, lock.ErrLost)
	})
}

func TestABackendCanSignalLoss(t *testing.T) {
	backend := new(fake)
	held := hold(t.Context(), t, backend.locker(), "a")
	backend.claims["a"].Lost(errDown)
	<-held.Context().Done()
	wantError(t, context.Cause(held.Context()), lock.ErrLost)
}
