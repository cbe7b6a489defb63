package lab

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"path"
	"sync"

	"github.com/go-zookeeper/zk"
)

// From ZooKeeper's wire protocol. A frame is a length and then, in a request, an ID, an operation and a path;
// in a response, the ID, a transaction, an error and a body.
const (
	zkCreate      = 1
	zkDelete      = 2
	zkGetData     = 4
	zkGetChildren = 12

	zkEventID    = -1
	zkNoNode     = -101
	zkNodeExists = -110

	zkMaxFrame = 1 << 20
)

// A zookeeperTap makes a step of each request about a lock, and of each notification.
// The client library has no hooks, so this is a proxy on loopback.
type zookeeperTap struct {
	actor          *actor
	client, server net.Conn
	open           context.Context
	cut            context.CancelFunc
	awaited        sync.Map // a channel for the response, by request ID
}

// tapZooKeeper returns the address at which the actor finds ZooKeeper.
func tapZooKeeper(a *actor) string {
	s := a.stage
	listener := got(net.Listen("tcp", "127.0.0.1:0"))
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	a.unplug = cancel
	s.closers = append(s.closers, func() error { cancel(); return nil })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go (&zookeeperTap{actor: a, client: client}).serve(ctx)
		}
	}()
	return listener.Addr().String()
}

func (t *zookeeperTap) serve(ctx context.Context) {
	t.open, t.cut = context.WithCancel(ctx)
	defer t.client.Close()
	defer t.cut()
	var err error
	if t.server, err = new(net.Dialer).DialContext(ctx, "tcp", t.actor.stage.zookeeper.Server()); err != nil {
		return
	}
	defer t.server.Close()
	go t.pump(t.client, t.server, t.interceptRequest)
	go t.pump(t.server, t.client, t.interceptResponse)
	<-t.open.Done()
}

// pump passes on the handshake, and then each frame that is not intercepted.
func (t *zookeeperTap) pump(from, to net.Conn, intercept func(frame) bool) {
	defer t.cut()
	for handshake := true; ; handshake = false {
		f := make(frame, 4)
		if _, err := io.ReadFull(from, f); err != nil || f.number(0) < 8 || f.number(0) > zkMaxFrame {
			return
		}
		f = append(f, make([]byte, f.number(0))...)
		if _, err := io.ReadFull(from, f[4:]); err != nil {
			return
		}
		if handshake || !intercept(f) {
			t.write(to, f)
		}
	}
}

func (t *zookeeperTap) write(to net.Conn, f frame) {
	if _, err := to.Write(f); err != nil {
		t.cut()
	}
}

// step waits apart from the pumps, so that pings keep the session alive meanwhile.
func (t *zookeeperTap) step(c call, send func() reply) {
	go func() {
		if t.actor.perform(c, send) != nil {
			t.cut()
		}
	}()
}

func (t *zookeeperTap) interceptRequest(request frame) bool {
	operation, node := request.number(8), request.text(12)
	format, isStep := map[int32]string{zkCreate: "create %s", zkDelete: "delete %s", zkGetData: "get -w %s", zkGetChildren: "ls %s"}[operation]
	if !isStep {
		return false
	}
	c := call{command: fmt.Sprintf(format, node), kind: map[int32]kind{zkDelete: unlock, zkGetData: takeLock}[operation]}
	t.step(c, func() reply {
		responses := make(chan frame, 1)
		t.awaited.Store(request.number(4), responses)
		t.write(t.server, request)
		select {
		case response := <-responses:
			defer t.write(t.client, response)
			return t.explain(operation, node, response)
		case <-t.open.Done():
			return reply{result: "error: the connection broke"}
		}
	})
	return true
}

func (t *zookeeperTap) interceptResponse(response frame) bool {
	if response.number(4) == zkEventID {
		event, node := zk.EventType(response.number(20)), response.text(28)
		t.step(call{kind: wake, command: "woken by " + path.Base(node)}, func() reply {
			t.write(t.client, response)
			return reply{result: event.String()[len("Event"):]}
		})
		return true
	}
	responses, awaited := t.awaited.LoadAndDelete(response.number(4))
	if awaited {
		responses.(chan frame) <- response
	}
	return awaited
}

func (t *zookeeperTap) explain(operation int32, node string, response frame) reply {
	s := t.actor.stage
	switch code := response.number(16); {
	case code == zkNoNode:
		return reply{result: "no such node", unseen: operation == zkCreate} // its parents come first
	case code == zkNodeExists:
		return reply{result: "it exists", refused: true}
	case code != 0:
		return reply{result: fmt.Sprint("error ", code)}
	case operation == zkCreate:
		s.aliases.Store(response.text(20), t.actor.Name)
		return reply{result: path.Base(response.text(20))}
	case operation == zkGetChildren:
		return reply{result: count(int(response.number(20)), "node")}
	case operation == zkGetData:
		owner := s.alias(node)
		return reply{result: "watching " + owner + "'s node", refused: true, blocked: func() bool {
			exists, _, err := s.zookeeper.Exists(node)
			must(err)
			return exists && s.alias(node) == owner
		}}
	}
	return reply{result: "ok"}
}

// A frame starts with its length. What lies beyond its end reads as zero.
type frame []byte

func (f frame) number(at int) int32 {
	if at+4 > len(f) {
		return 0
	}
	return int32(binary.BigEndian.Uint32(f[at:]))
}

func (f frame) text(at int) string {
	end := at + 4 + int(f.number(at))
	if end <= at+4 || end > len(f) {
		return ""
	}
	return string(f[at+4 : end])
}
