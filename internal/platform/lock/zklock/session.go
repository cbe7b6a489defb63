package zklock

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"
)

const longestElection = time.Minute

var (
	errDisconnected = errors.New("the connection to ZooKeeper broke")
	errUnanswered   = errors.New("ZooKeeper did not answer in time")
)

// A session is used until the first doubt about it, and never again. That is
// the whole recovery: the nodes that it may have left go when it is closed or
// expires, and a new one works even with an ensemble that lost its data, which
// would refuse the old client for ever.
type session struct {
	conn        *zk.Conn
	established atomic.Bool   // a server has accepted the session
	connected   atomic.Bool   // and has it now
	online      chan struct{} // signalled each time a server accepts the session

	hasOthers bool        // more than one server can be tried
	handshake *time.Timer // ends the latest connection, unless its server accepts the session first

	sound    context.Context // ends, with the reason, at the first doubt
	endSound context.CancelCauseFunc

	mu    sync.Mutex // keeps users from growing once sound has ended
	users sync.WaitGroup
}

// connect starts a session, with the caller as its first user.
func connect(ctx context.Context, servers []string, ttl time.Duration) (*session, error) {
	addresses, err := Resolve(ctx, servers)
	if err != nil {
		return nil, err
	}
	s := &session{online: make(chan struct{}, 1), hasOthers: len(addresses) > 1}
	s.sound, s.endSound = context.WithCancelCause(ctx)
	conn, _, err := zk.Connect(addresses, ttl,
		zk.WithDialer(s.dial),
		zk.WithEventCallback(s.observe), // the event channel drops events
		zk.WithLogger(log.New(io.Discard, "", 0)),
	)
	if err != nil {
		s.giveUp(err)
		return nil, err
	}
	s.conn = conn
	s.users.Add(1)
	return s, nil
}

// admit adds a user, unless the session was given up.
func (s *session) admit() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sound.Err() != nil {
		return false
	}
	s.users.Add(1)
	return true
}

func (s *session) giveUp(reason error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endSound(reason)
}

func (s *session) observe(event zk.Event) {
	if event.Type != zk.EventSession {
		return
	}
	s.connected.Store(event.State == zk.StateHasSession)
	switch {
	case event.State == zk.StateHasSession:
		if s.handshake != nil { // the library dials and reports this state from one goroutine
			s.handshake.Stop()
		}
		s.established.Store(true)
		select {
		case s.online <- struct{}{}:
		default:
		}
	case event.State == zk.StateDisconnected && s.established.Load():
		s.giveUp(errDisconnected)
	}
}

// closeWhenOver closes the session once it has been given up. Closing deletes
// its nodes, so it first gives the holders time to stop, and the client time to
// reconnect and deliver the request.
func (s *session) closeWhenOver(closed context.Context, ttl time.Duration) {
	defer s.conn.Close()
	select {
	case <-s.online:
		<-s.sound.Done()
	case <-s.sound.Done():
	case <-time.After(connectTimeout):
		s.giveUp(errUnanswered) // the next session looks the servers up anew
	}

	grace, cancel := context.WithTimeout(closed, ttl)
	defer cancel()
	unused := make(chan struct{})
	go func() {
		s.users.Wait()
		close(unused)
	}()
	select {
	case <-unused:
	case <-grace.Done():
	}
	// An ensemble's new leader gives every session a whole ttl again, so an election is worth waiting for.
	reconnecting, cancel := context.WithTimeout(closed, max(ttl, longestElection))
	defer cancel()
	for s.established.Load() && s.conn.State() != zk.StateHasSession && reconnecting.Err() == nil {
		select {
		case <-s.online:
		case <-reconnecting.Done():
		}
	}
}

// ask puts a context around a request, which the client library does not.
func (s *session) ask[T any](ctx context.Context, request func(*zk.Conn) (T, error)) (T, error) {
	type answer struct {
		value T
		err   error
	}
	answered := make(chan answer, 1)
	go func() {
		value, err := request(s.conn)
		answered <- answer{value, err}
	}()

	var a answer
	select {
	case a = <-answered:
	case <-s.sound.Done():
		a.err = context.Cause(s.sound)
	case <-ctx.Done():
		a.err = errUnanswered
	}
	if a.err != nil {
		return a.value, fmt.Errorf("zookeeper: %w", a.err)
	}
	return a.value, nil
}

// write is ask for a request that adds or deletes nodes. Unless the server
// says what became of it, or it was never sent, it puts the session in doubt.
func (s *session) write[T any](ctx context.Context, request func(*zk.Conn) (T, error)) (T, error) {
	result, err := s.ask(ctx, request)
	if err != nil && !errors.Is(err, zk.ErrNoNode) && !errors.Is(err, zk.ErrNoServer) {
		s.giveUp(err)
	}
	return result, err
}

func (s *session) exists(ctx context.Context, path string) (bool, error) {
	return s.ask(ctx, func(conn *zk.Conn) (bool, error) {
		found, _, err := conn.Exists(path)
		return found, err
	})
}
