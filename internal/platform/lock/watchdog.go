package lock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"lockstock/internal/platform/panics"
)

var (
	errTaken     = errors.New("it ran out or was removed on the server")
	errUnrenewed = errors.New("its lease could not be renewed in time")
)

// The watchdog's schedule, counted from the last request that the server granted.
func (g *grant) renewAfter() time.Duration { return g.ttl / 3 }
func (g *grant) retryAfter() time.Duration { return g.ttl / 10 }

// Grace is how long a holder that is told of a loss can take to stop. Unless
// it was paused, or the server forgot the lock, no one else is inside by then.
func (l *Locker) Grace() time.Duration { return l.ttl / 10 }

// trustFor leaves the last fifth of the lease for clock drift, and for the
// holder to stop.
func (g *grant) trustFor() time.Duration { return g.ttl - g.ttl/5 }

// watch starts the watchdog on a lease that was asked for at the given time.
// It is two timers and no goroutine, as most holds end before either fires.
// They are separate so that a renewal that hangs cannot delay the bad news.
func (g *grant) watch(lease Lease, asked time.Time) error {
	age := time.Since(asked)
	if age >= g.trustFor() {
		return fmt.Errorf("%w: granting it took %v of a %v lease", ErrLost, age.Round(time.Millisecond), g.ttl)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.lease, g.until = lease, asked.Add(g.trustFor())
	g.renewal = time.AfterFunc(g.renewAfter()-age, g.renew)
	g.expiry = time.AfterFunc(g.trustFor()-age, func() { g.lose(errUnrenewed) })
	return nil
}

func (g *grant) renew() {
	if g.trusted.Err() != nil {
		return
	}
	asked := time.Now()
	err := panics.Catch(func() error { return call(g.trusted, g.lease.Renew) })

	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.entries == 0: // unlocked meanwhile
	case errors.Is(err, ErrLost):
		g.lose(errTaken)
	case err != nil:
		g.renewal.Reset(g.retryAfter())
	default:
		g.until = asked.Add(g.trustFor())
		g.renewal.Reset(g.renewAfter() - time.Since(asked))
		g.expiry.Reset(time.Until(g.until))
	}
}

// loss returns why the lock is lost, or nil. It reads the clock itself, because
// a holder that wakes from a pause can get here before the timers have fired.
// The caller holds g.mu.
func (g *grant) loss() error {
	if !time.Now().Before(g.until) {
		g.lose(errUnrenewed)
	}
	return context.Cause(g.trusted)
}
