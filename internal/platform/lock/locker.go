package lock

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"time"
)

const (
	// DefaultTTL is the lease of a Locker whose options name none.
	DefaultTTL = 5 * time.Second

	// Forever is a wait that only the context ends.
	Forever time.Duration = math.MaxInt64

	// callTimeout bounds each request to the backend.
	callTimeout = 3 * time.Second
)

// Options configure a [Locker].
type Options struct {
	// TTL is the lease: how long a lock outlives a holder that stopped renewing.
	TTL time.Duration
}

// A Locker takes locks on one backend. It is safe for concurrent use, and its
// callers exclude each other just as separate processes do.
type Locker struct {
	backend Backend
	ttl     time.Duration
}

// New returns a Locker on backend, which the caller closes.
func New(backend Backend, options Options) *Locker {
	return &Locker{backend: backend, ttl: cmp.Or(options.TTL, DefaultTTL)}
}

// Lock waits until it holds all the names or ctx ends. After an error it holds
// none of them.
//
// If ctx comes from [Held.Context], names of that hold are entered again
// without waiting, and stay locked until their last Unlock. Only the names of
// one call are sorted: nested calls must keep to one order themselves.
func (l *Locker) Lock(ctx context.Context, names ...string) (*Held, error) {
	return l.lock(ctx, false, Forever, names)
}

// LockWithin is [Locker.Lock] that fails with [ErrBusy] after waiting for so
// long. The limit is on the wait alone: the hold lives on under ctx.
func (l *Locker) LockWithin(ctx context.Context, wait time.Duration, names ...string) (*Held, error) {
	return l.lock(ctx, false, wait, names)
}

// TryLock is [Locker.Lock] that fails with [ErrBusy] instead of waiting.
func (l *Locker) TryLock(ctx context.Context, names ...string) (*Held, error) {
	return l.lock(ctx, false, 0, names)
}

// RLock is [Locker.Lock] for holders that may overlap with each other, but not
// with an exclusive one. It fails with [ErrNoShared] on a backend without them.
func (l *Locker) RLock(ctx context.Context, names ...string) (*Held, error) {
	return l.lock(ctx, true, Forever, names)
}

// RLockWithin is the shared form of [Locker.LockWithin].
func (l *Locker) RLockWithin(ctx context.Context, wait time.Duration, names ...string) (*Held, error) {
	return l.lock(ctx, true, wait, names)
}

// TryRLock is the shared form of [Locker.TryLock].
func (l *Locker) TryRLock(ctx context.Context, names ...string) (*Held, error) {
	return l.lock(ctx, true, 0, names)
}

func (l *Locker) lock(ctx context.Context, shared bool, wait time.Duration, names []string) (*Held, error) {
	sorted, err := lockOrder(names)
	if err != nil {
		return nil, err
	}
	held := newHeld(ctx, l)
	if err := l.enterAll(held, sorted, shared, time.Now().Add(wait)); err != nil {
		_ = held.Unlock() // what cannot be released runs out
		return nil, err
	}
	return held, nil
}

func (l *Locker) enterAll(held *Held, sorted []string, shared bool, deadline time.Time) error {
	for rest := sorted; len(rest) > 0; {
		// On the hold's own context, losing an earlier name ends this wait.
		g, err := l.enter(held.ctx, rest[0], shared, deadline)
		if err != nil {
			return fmt.Errorf("lock %q: %w", rest[0], err)
		}
		held.add(g)
		if rest = rest[1:]; len(rest) >= manyNames && held.outer == nil { // an outer hold may have some of them
			taken, err := l.grab(held, rest[:min(len(rest), mostNames)], shared)
			if err != nil {
				return err
			}
			rest = rest[taken:]
		}
	}
	return nil
}

// enter returns the grant that the holder in ctx has on name, or wins a new one.
func (l *Locker) enter(ctx context.Context, name string, shared bool, deadline time.Time) (*grant, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if g := l.heldIn(ctx).find(name); g != nil {
		if entered, err := g.reenter(shared); entered || err != nil {
			return g, err
		}
	}

	g := newGrant(ctx, name, shared, l.ttl)
	lease, err := l.backend.Lease(Claim{
		Name: name, Owner: newOwner(), TTL: l.ttl,
		Shared: shared, Waits: time.Now().Before(deadline), Lost: g.lose,
	})
	if err != nil {
		return nil, err
	}
	asked, err := acquire(ctx, lease, deadline)
	if err == nil {
		err = g.watch(lease, asked)
	}
	if err != nil {
		_ = call(ctx, lease.Release) // a place in line, or a grant whose answer was lost
		return nil, err
	}
	return g, nil
}

// newOwner is random, so no two holds share one, in this process or in any other.
func newOwner() string { return rand.Text() }

// acquire tries and waits in turn. It returns when the winning attempt was
// sent, since the server cannot have started the lease before that.
func acquire(ctx context.Context, lease Lease, deadline time.Time) (asked time.Time, err error) {
	for {
		asked = time.Now()
		if err = call(ctx, lease.Acquire); !errors.Is(err, ErrBusy) {
			return asked, cmp.Or(err, context.Cause(ctx))
		}
		if err = waitUntil(ctx, lease, deadline); err != nil {
			return asked, err
		}
	}
}

func waitUntil(ctx context.Context, lease Lease, deadline time.Time) error {
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, ErrBusy)
	defer cancel()
	if ctx.Err() == nil {
		if err := lease.Wait(ctx); ctx.Err() == nil {
			return err
		}
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, context.DeadlineExceeded) {
		return fmt.Errorf("%w: %w", ErrBusy, cause) // the caller's deadline bounded the wait
	}
	return cause
}

// call sends one request.
func call(ctx context.Context, request func(context.Context) error) error {
	ctx, cancel := requestContext(ctx)
	defer cancel()
	return request(ctx)
}

// requestContext has a request heard out even if ctx ends: an abandoned
// Acquire could reach the server after the Release that was meant to undo it.
func requestContext(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
}
