package lab

import (
	"context"
	"errors"
	"sync"
	"time"

	"lockstock/internal/app"
	"lockstock/internal/shop"
)

var errCrashed = errors.New("the process has crashed")

// The lanes.
const (
	left = iota
	right
)

// A part is the code that an actor runs. It returns what its caller is told, if anything.
type part func(*actor) string

// A role is an actor as a lesson describes it.
type role struct {
	Actor
	buyer        string
	cart         []shop.Line
	mistake, fix part
}

// An actor is an instance of the service of its own, whose every command waits until the stage lets it go.
type actor struct {
	role
	*app.App
	stage   *stage
	options app.Options

	ctx    context.Context // ends when the actor crashes
	kill   context.CancelFunc
	unplug func() // cuts its connections to ZooKeeper, if it has any
	calls  chan *call
	done   chan struct{}
	err    error    // why the part ended early; set before done is closed
	holds  sync.Map // the names of the Redis locks that it believes it holds

	// The rest is the stage's, which runs on one goroutine.
	started      bool
	startedAfter time.Duration // from when the stage began
	next         *call         // waiting to be let go
	inFlight     *call         // sent, and waiting in the database for a lock
	blocked      func() bool   // nil unless its last command was refused a lock
	blockedSince time.Time
	holdsRows    bool
}

// A call is a command on its way to a server.
type call struct {
	kind      kind
	command   string
	lock      string // the lock that it is about
	locksRows bool   // it takes the database's own locks

	proceed chan struct{}
	replied chan reply
}

// A reply is what the server answered.
type reply struct {
	result  string
	refused bool
	unseen  bool        // the command is about to be sent again, and that will be the step
	blocked func() bool // for a wait that [State] does not show
}

// perform waits for the actor's turn, and then sends the command. After a crash it sends nothing.
func (a *actor) perform(c call, send func() reply) error {
	if !a.stage.live.Load() {
		send()
		return nil
	}
	c.proceed, c.replied = make(chan struct{}), make(chan reply, 1)
	select {
	case a.calls <- &c:
	case <-a.ctx.Done():
		return errCrashed
	}
	select {
	case <-c.proceed:
		c.replied <- send()
		return nil
	case <-a.ctx.Done():
		return errCrashed
	}
}

// note makes a step of something that involves no server.
func (a *actor) note(k kind, command, result string) {
	must(a.perform(call{kind: k, command: command}, func() reply { return reply{result: result} }))
}

// tell answers the actor's caller.
func (a *actor) tell(what string) { a.note(answer, "answer", what) }

func (a *actor) start() {
	a.started, a.startedAfter = true, time.Since(a.stage.began)
	code := a.mistake
	if a.stage.side == theFix {
		code = a.fix
	}
	go func() {
		defer close(a.done)
		a.err = try(func() {
			if outcome := code(a); outcome != "" {
				a.tell(outcome)
			}
		})
	}()
}

// stop crashes the actor, and returns when the servers have rolled back what it left open.
func (a *actor) stop() {
	a.kill()
	if a.started {
		<-a.done
	}
	a.next, a.blocked, a.holdsRows = nil, nil, false
}
