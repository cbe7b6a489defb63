// Package zklock keeps exclusive and shared locks in ZooKeeper.
//
// Each contender adds an ephemeral sequential node under the lock's name, and
// holds the lock when no earlier node conflicts with its own. Until then it
// watches only the nearest one that does. So a release wakes no herd, readers
// overlap, and a reader that arrives after a writer waits behind it.
//
// The lease is the session: a dead process's nodes go when it expires. A client
// cannot tell a dropped connection from an expired session until it is too
// late, so any disconnect counts as losing every lock held. Waiters, and later
// callers, carry on in a new session. The nodes above the contenders are
// containers, which ZooKeeper 3.5 and later removes when they are empty.
package zklock

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"lockstock/internal/platform/lock"
)

const connectTimeout = 5 * time.Second

var errClosed = errors.New("the ZooKeeper backend is closed")

// Backend is a [lock.Backend] with exclusive and shared locks.
type Backend struct {
	servers   []string
	namespace string
	ttl       time.Duration

	closed   context.Context
	close    context.CancelCauseFunc
	sessions sync.WaitGroup // those not yet closed

	mu      sync.Mutex
	current *session
}

// New connects to an ensemble, and keeps its nodes under /namespace/locks. The
// ttl is the session timeout and should be the Locker's TTL; the servers hold
// it to between 2 and 20 of their ticks.
func New(servers []string, namespace string, ttl time.Duration) (*Backend, error) {
	b := &Backend{servers: servers, namespace: namespace, ttl: ttl}
	b.closed, b.close = context.WithCancelCause(context.Background())

	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	if err := b.Ping(ctx); err != nil {
		_ = b.Close()
		return nil, fmt.Errorf("cannot reach ZooKeeper at %s: %w", strings.Join(servers, ","), err)
	}
	return b, nil
}

// Path returns the node whose children contend for name.
func Path(namespace, name string) string {
	return "/" + nodeName(namespace) + "/locks/" + nodeName(name)
}

// nodeName escapes what ZooKeeper forbids or gives a meaning: slashes, "." and
// "..", control characters and much of Unicode.
func nodeName(name string) string {
	return strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
}

// Ping reports whether ZooKeeper answers. Giving up on it costs no one a lock.
func (b *Backend) Ping(ctx context.Context) error {
	s, err := b.join()
	if err != nil {
		return err
	}
	defer s.users.Done()
	_, err = s.exists(ctx, "/")
	return err
}

// Lease implements [lock.Backend].
func (b *Backend) Lease(claim lock.Claim) (lock.Lease, error) {
	return &lease{backend: b, claim: claim, dir: Path(b.namespace, claim.Name)}, nil
}

// Close ends the session, and with it every lock still held.
func (b *Backend) Close() error {
	b.mu.Lock()
	b.close(errClosed)
	b.mu.Unlock()
	b.sessions.Wait()
	return nil
}

// join returns the session in use, or a new one if that was given up. The
// caller is one of its users until it calls Done.
func (b *Backend) join() (*session, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed.Err() != nil {
		return nil, errClosed
	}
	if b.current == nil || !b.current.admit() {
		s, err := connect(b.closed, b.servers, b.ttl)
		if err != nil {
			return nil, err
		}
		b.current = s
		b.sessions.Go(func() { s.closeWhenOver(b.closed, b.ttl) })
	}
	return b.current, nil
}
