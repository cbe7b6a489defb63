package tap

import (
	"context"
	"fmt"
	"io"
	"net"
	"path"
	"slices"
	"strings"
	"sync"

	"lockstock/internal/teach/words"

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
	client      *Client
	front, back net.Conn // to the client, and to the server
	observer    *zk.Conn
	open        context.Context
	cut         context.CancelFunc
	awaited     sync.Map // a channel for the response, by request ID
}

// ZooKeeperProxy returns the address at which the client finds ZooKeeper, until ctx ends.
// The observer is a connection that is not intercepted.
func (c *Client) ZooKeeperProxy(ctx context.Context, observer *zk.Conn) (address string, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	go func() {
		for front, err := listener.Accept(); err == nil; front, err = listener.Accept() {
			go (&zookeeperTap{client: c, front: front, observer: observer}).serve(ctx)
		}
	}()
	return listener.Addr().String(), nil
}

func (t *zookeeperTap) serve(ctx context.Context) {
	t.open, t.cut = context.WithCancel(ctx)
	defer t.front.Close()
	defer t.cut()
	var err error
	if t.back, err = new(net.Dialer).DialContext(ctx, "tcp", t.observer.Server()); err != nil {
		return
	}
	defer t.back.Close()
	go t.pump(t.front, t.back, t.interceptRequest)
	go t.pump(t.back, t.front, t.interceptResponse)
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
	if t.open.Err() != nil {
		return // the sockets close a moment later, and a crashed client must not end its session in between
	}
	if _, err := to.Write(f); err != nil {
		t.cut()
	}
}

// step waits apart from the pumps, so that pings keep the session alive meanwhile.
//
// A crashed client keeps its session, as it does until the server has missed it for a whole lease. The proxy
// answers in the server's place that the node is gone, which ends the client's work and changes nothing.
func (t *zookeeperTap) step(c Call, send func() Reply, afterCrash frame) {
	life := t.client.life.Load()
	go func() {
		if life.Intercept(c, send) != nil && afterCrash != nil {
			t.write(t.front, afterCrash)
		}
	}()
}

// watch notes that the client waits for a node, and ends that wait if it crashes.
func (t *zookeeperTap) watch(node string) {
	life := t.client.life.Load()
	event := newFrame(zkEventID, 0, 0, 0, int32(zk.EventNodeDeleted), int32(zk.StateSyncConnected), int32(len(node))).with(node)
	life.watches.Store(node, context.AfterFunc(life.Alive, func() { t.write(t.front, event) }))
}

func (t *zookeeperTap) interceptRequest(request frame) bool {
	operation, node := request.number(8), request.text(12)
	format, isStep := map[int32]string{zkCreate: "create %s", zkDelete: "delete %s", zkGetData: "get -w %s", zkGetChildren: "ls %s"}[operation]
	if !isStep {
		return false
	}
	c := Call{Command: fmt.Sprintf(format, node), Kind: map[int32]Kind{zkDelete: Unlock, zkGetData: TakeLock}[operation]}
	t.step(c, func() Reply {
		responses := make(chan frame, 1)
		t.awaited.Store(request.number(4), responses)
		t.write(t.back, request)
		select {
		case response := <-responses:
			defer t.write(t.front, response)
			return t.explain(operation, node, response)
		case <-t.open.Done():
			return Reply{Result: words.Say("step.disconnected")}
		}
	}, newFrame(request.number(4), 0, 0, zkNoNode))
	return true
}

func (t *zookeeperTap) interceptResponse(response frame) bool {
	if response.number(4) == zkEventID {
		event, node := zk.EventType(response.number(20)), response.text(28)
		unwatch, isAwaited := t.client.life.Load().watches.LoadAndDelete(node)
		if !isAwaited {
			return false // it is left from an earlier life
		}
		woken := words.Say("step.woken", words.With{"Node": path.Base(node)})
		t.step(Call{Kind: Wake, Command: woken.String(), Shown: woken}, func() Reply {
			unwatch.(func() bool)()
			t.write(t.front, response)
			return Reply{Result: words.Plain(event.String()[len("Event"):])}
		}, nil)
		return true
	}
	responses, awaited := t.awaited.LoadAndDelete(response.number(4))
	if awaited {
		responses.(chan frame) <- response
	}
	return awaited
}

func (t *zookeeperTap) explain(operation int32, node string, response frame) Reply {
	names := t.client.Names
	switch code := response.number(16); {
	case code == zkNoNode:
		return Reply{Result: words.Say("step.no-node"), Unseen: operation == zkCreate} // its parents come first
	case code == zkNodeExists:
		return Reply{Result: words.Say("step.node-exists"), Refused: true}
	case code != 0:
		return Failure(fmt.Errorf("%d", code))
	case operation == zkCreate:
		names.SetAlias(response.text(20), t.client.Name)
		return Reply{Result: words.Plain(path.Base(response.text(20)))}
	case operation == zkGetChildren:
		children := response.texts(20)
		slices.Sort(children)
		for i, child := range children {
			children[i] = names.Alias(node + "/" + child)
		}
		return Reply{Result: words.Count(len(children), "node"), Detail: strings.Join(children, " ")}
	case operation == zkGetData:
		t.watch(node)
		owner := names.Alias(node)
		return Reply{Result: words.Say("step.watching", words.With{"Owner": owner}), Refused: true, Blocked: func() (bool, error) {
			exists, _, err := t.observer.Exists(node)
			return exists && names.Alias(node) == owner, err
		}}
	}
	return Reply{Result: OK}
}
