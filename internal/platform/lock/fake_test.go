package lock_test

import (
	"context"
	"sync"
	"time"

	"lockstock/internal/platform/lock"
)

// fake is a backend that does as the test says, so that the Locker can be tested
// on the fake clock of testing/synctest. Real backends are tested by locktest.
type fake struct {
	// answer decides each request, given as "acquire a". Nil grants them all.
	answer func(ctx context.Context, request string) error

	mu       sync.Mutex
	requests []string
	claims   map[string]lock.Claim
}

func (f *fake) locker() *lock.Locker { return lock.New(f, lock.Options{TTL: ttl}) }

func (f *fake) Close() error { return nil }

func (f *fake) Lease(claim lock.Claim) (lock.Lease, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.claims == nil {
		f.claims = map[string]lock.Claim{}
	}
	f.claims[claim.Name] = claim
	return fakeLease{f, claim.Name}, nil
}

// sent returns the requests since it was last called.
func (f *fake) sent() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	requests := f.requests
	f.requests = nil
	return requests
}

type fakeLease struct {
	*fake
	name string
}

func (l fakeLease) send(ctx context.Context, verb string) error {
	l.mu.Lock()
	l.requests = append(l.requests, verb+" "+l.name)
	l.mu.Unlock()
	if l.answer == nil {
		return nil
	}
	return l.answer(ctx, verb+" "+l.name)
}

func (l fakeLease) Acquire(ctx context.Context) error { return l.send(ctx, "acquire") }
func (l fakeLease) Renew(ctx context.Context) error   { return l.send(ctx, "renew") }
func (l fakeLease) Release(ctx context.Context) error { return l.send(ctx, "release") }

func (fakeLease) Wait(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

// answering fails the given requests, and grants the rest.
func answering(failures map[string]error) *fake {
	return &fake{answer: func(_ context.Context, request string) error { return failures[request] }}
}

// slowOn takes so long over one request, or fails when the request times out.
func slowOn(slow string, delay time.Duration) *fake {
	return &fake{answer: func(ctx context.Context, request string) error {
		if request == slow {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
			}
		}
		return ctx.Err()
	}}
}
