package zklock

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/go-zookeeper/zk"

	"lockstock/internal/platform/lock"
)

const anyVersion = -1

type lease struct {
	backend *Backend
	claim   lock.Claim
	dir     string

	session *session // nil until the claim joins the line
	node    string   // its place in line, a child of dir
	blocker string   // the child that the last attempt was behind
	unwatch func() bool
}

func (l *lease) Acquire(ctx context.Context) error {
	if l.session != nil && l.session.sound.Err() != nil {
		l.session.users.Done()
		l.session, l.node = nil, "" // queue again, in a new session
	}
	if err := l.joinLine(ctx); err != nil {
		return err
	}
	line, err := l.session.ask(ctx, func(conn *zk.Conn) ([]string, error) {
		children, _, err := conn.Children(l.dir)
		return children, err
	})
	if err != nil && !errors.Is(err, zk.ErrNoNode) {
		return err
	}
	if !slices.Contains(line, l.node) { // someone deleted it
		l.node, l.blocker = "", ""
		return lock.ErrBusy
	}
	if l.blocker = blocker(line, l.node); l.blocker != "" {
		return lock.ErrBusy
	}
	sound := l.session.sound
	l.unwatch = context.AfterFunc(sound, func() { l.claim.Lost(context.Cause(sound)) })
	return nil
}

func (l *lease) joinLine(ctx context.Context) (err error) {
	if l.session == nil {
		if l.session, err = l.backend.join(); err != nil {
			return err
		}
	}
	if l.node != "" {
		return nil
	}
	created, err := l.session.write(ctx, func(conn *zk.Conn) (string, error) {
		return createNode(conn, l.dir, l.claim.Shared)
	})
	if err == nil {
		l.node = path.Base(created)
	}
	return err
}

func (l *lease) Wait(ctx context.Context) error {
	if l.blocker == "" {
		return nil
	}
	// Unlike ExistsW, GetW leaves no watch behind if the node is already gone.
	changed, err := l.session.ask(ctx, func(conn *zk.Conn) (<-chan zk.Event, error) {
		_, _, changed, err := conn.GetW(l.dir + "/" + l.blocker)
		return changed, err
	})
	if errors.Is(err, zk.ErrNoNode) || l.session.sound.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	select {
	case <-changed:
	case <-l.session.sound.Done():
	case <-ctx.Done():
	}
	return ctx.Err()
}

// Renew has only to look: any request keeps the session alive.
func (l *lease) Renew(ctx context.Context) error {
	found, err := l.session.exists(ctx, l.dir+"/"+l.node)
	if err == nil && !found {
		return lock.ErrLost
	}
	return err
}

func (l *lease) Release(ctx context.Context) error {
	if l.session == nil {
		return lock.ErrLost
	}
	defer l.leaveSession()
	if !l.isInLine() {
		return lock.ErrLost // closing the session deletes whatever is left
	}
	_, err := l.session.write(ctx, func(conn *zk.Conn) (struct{}, error) {
		return struct{}{}, conn.Delete(l.dir+"/"+l.node, anyVersion)
	})
	if errors.Is(err, zk.ErrNoNode) {
		return lock.ErrLost
	}
	return err
}

func (l *lease) isInLine() bool { return l.node != "" && l.session.sound.Err() == nil }

func (l *lease) leaveSession() {
	if l.unwatch != nil {
		l.unwatch()
	}
	l.session.users.Done()
}
