package zklock

import (
	"context"
	"errors"
	"path"
	"sync"

	"github.com/go-zookeeper/zk"

	"lockstock/internal/platform/lock"
)

// A multi is one transaction of ZooKeeper's, so it costs one write to the log. It fails whole if one node's path
// is missing. Then nothing has changed, and each lease does its own part.

// AcquireAll implements [lock.Bundler]. The claims join their lines together, and then each looks at its own.
func (b *Backend) AcquireAll(ctx context.Context, leases []lock.Lease) []error {
	err := b.joinLines(ctx, leases)
	return sideBySide(leases, func(l *lease) error {
		if err != nil {
			return err
		}
		return l.Acquire(ctx)
	})
}

func (b *Backend) joinLines(ctx context.Context, leases []lock.Lease) error {
	s, err := b.join()
	if err != nil {
		return err
	}
	defer s.users.Done()
	creates := make([]any, len(leases))
	for i, l := range leases {
		l := l.(*lease)
		creates[i] = &zk.CreateRequest{Path: nodePrefix(l.dir, l.claim.Shared), Acl: zk.WorldACL(zk.PermAll), Flags: zk.FlagEphemeralSequential}
	}
	created, err := s.write(ctx, func(conn *zk.Conn) ([]zk.MultiResponse, error) { return conn.Multi(creates...) })
	if errors.Is(err, zk.ErrNoNode) {
		return nil
	}
	if err != nil {
		return err
	}
	s.users.Add(len(leases))
	for i, l := range leases {
		l.(*lease).session, l.(*lease).node = s, path.Base(created[i].String)
	}
	return nil
}

// ReleaseAll implements [lock.Bundler].
func (b *Backend) ReleaseAll(ctx context.Context, leases []lock.Lease) []error {
	s, deletes := leases[0].(*lease).session, make([]any, len(leases))
	releaseEach := func(l *lease) error { return l.Release(ctx) }
	for i, l := range leases {
		l := l.(*lease)
		if l.session != s || !l.isInLine() {
			return sideBySide(leases, releaseEach)
		}
		deletes[i] = &zk.DeleteRequest{Path: l.dir + "/" + l.node, Version: anyVersion}
	}
	_, err := s.write(ctx, func(conn *zk.Conn) ([]zk.MultiResponse, error) { return conn.Multi(deletes...) })
	if errors.Is(err, zk.ErrNoNode) {
		return sideBySide(leases, releaseEach)
	}
	errs := make([]error, len(leases))
	for i, l := range leases {
		l.(*lease).leaveSession()
		errs[i] = err
	}
	return errs
}

func sideBySide(leases []lock.Lease, request func(*lease) error) []error {
	errs := make([]error, len(leases))
	var requests sync.WaitGroup
	for i, l := range leases {
		requests.Go(func() { errs[i] = request(l.(*lease)) })
	}
	requests.Wait()
	return errs
}
