// Package fair shares a server among its callers by the cost of their requests.
//
// Cost is measured, not listed. Each moment is divided among the requests that are being served, by their weights.
// A caller who takes more than an equal part runs into debt, and their further requests wait until it is repaid.
// So a request that is slow, for any reason, costs more. A caller who is alone takes nothing from anyone, and
// has no debt. Bulk work, such as lists, is limited in the same way as a whole, whoever asks for it.
//
// This is generalized processor sharing, with a wait at the door in place of preemption. shares.go has the accounts.
package fair

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"lockstock/internal/platform/batch"
)

// ErrBusy means that a request's turn did not come in time.
var ErrBusy = fmt.Errorf("%w: this caller has had their share", batch.ErrBusy)

// MaxWeight is the weight of the heaviest request. The lightest has 1.
const MaxWeight = 200

const (
	maxWait = 3 * time.Second
	// tick is how often the waiting requests are looked at, since time alone repays a debt.
	tick = time.Millisecond
)

// Class says whose share a request counts against.
type Class int

// The classes.
const (
	Own      Class = iota // the caller's
	OwnBulk               // the caller's, and that of bulk work
	OnlyBulk              // that of bulk work
)

// A Ticket is one request. Set its fields, then pass it to [Gate.Enter].
type Ticket struct {
	Caller string
	Class  Class
	Weight int // what is known beforehand; see [Weigh]

	gate       *Gate
	account    *account
	admittedAs int // the weight that it started with
	counted    int // the weight that it is being served with, or 0
	since      time.Time
	admitted   chan struct{}
}

// Gate admits the requests of one server.
type Gate struct {
	mu       sync.Mutex
	shares   shares
	heldBulk int // waiting requests that are bulk work
	ticking  bool
}

// Enter returns when the request may be served. After nil, call [Ticket.Leave].
func (g *Gate) Enter(ctx context.Context, t *Ticket) error {
	g.mu.Lock()
	g.shares.advance()
	t.gate, t.account, t.Weight = g, g.shares.open(t.Caller), min(max(t.Weight, 1), MaxWeight)
	if !t.account.isHeld() && (t.Class == Own || g.heldBulk == 0) && g.shares.allows(t) {
		g.shares.start(t)
		g.mu.Unlock()
		return nil
	}
	g.hold(t)
	g.dispatch()
	g.mu.Unlock()

	err := ErrBusy
	select {
	case <-t.admitted:
		return nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-time.After(maxWait):
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.counted > 0 { // its turn came at the last moment
		return nil
	}
	g.unhold(t)
	return err
}

// Leave ends a request. It does nothing for one that is not being served.
func (t *Ticket) Leave() {
	g := t.gate
	if g == nil {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if t.counted == 0 {
		return
	}
	g.shares.advance()
	g.shares.finish(t)
	if t.account.isHeld() || t.Class != Own {
		g.dispatch()
	}
}

// WaitForClient runs a read or write that can last for as long as the client likes. That time is not the server's,
// so meanwhile the request competes with nobody. It still counts against its caller's bound, since it holds memory.
func (t *Ticket) WaitForClient(wait func()) {
	if t.gate == nil || t.counted == 0 {
		wait()
		return
	}
	weight := t.counted
	t.recount(0, +weight)
	defer t.recount(weight, -weight)
	wait()
}

func (t *Ticket) recount(weight, paused int) {
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	t.gate.shares.advance()
	t.gate.shares.count(t, weight)
	t.account.paused += paused
	t.since = t.gate.shares.now
}

type ticketKey struct{}

// NewContext lets the code that serves a request call [Weigh].
func NewContext(ctx context.Context, t *Ticket) context.Context {
	return context.WithValue(ctx, ticketKey{}, t)
}

// Weigh says that the context's request has turned out to be at least so heavy.
func Weigh(ctx context.Context, weight int) {
	t, _ := ctx.Value(ticketKey{}).(*Ticket)
	if weight = min(weight, MaxWeight); t == nil || t.gate == nil || weight <= 1 {
		return
	}
	t.gate.mu.Lock()
	defer t.gate.mu.Unlock()
	if t.counted > 0 {
		t.gate.shares.advance()
		t.gate.shares.reweigh(t, weight)
	}
}

// Reenter makes a request wait for its turn again, if it has turned out far heavier than it was admitted as.
// Otherwise a caller could start many such requests at once. Call it before the heavy part begins.
func Reenter(ctx context.Context) error {
	const farHeavier = 32
	t, _ := ctx.Value(ticketKey{}).(*Ticket)
	if t == nil || t.gate == nil || t.Weight < t.admittedAs+farHeavier {
		return nil
	}
	t.Leave()
	return t.gate.Enter(ctx, t)
}

func (g *Gate) hold(t *Ticket) {
	if !t.account.isHeld() {
		g.shares.held = append(g.shares.held, t.account)
	}
	if t.Class != Own {
		g.heldBulk++
	}
	t.admitted, t.since = make(chan struct{}), g.shares.now
	t.account.waiting[t.Class] = append(t.account.waiting[t.Class], t)
}

func (g *Gate) unhold(t *Ticket) {
	queue := &t.account.waiting[t.Class]
	if i := slices.Index(*queue, t); i == 0 {
		*queue = (*queue)[1:]
	} else {
		*queue = slices.Delete(*queue, i, i+1)
	}
	if t.Class != Own {
		g.heldBulk--
	}
	if !t.account.isHeld() {
		g.shares.held = slices.DeleteFunc(g.shares.held, func(a *account) bool { return a == t.account })
	}
}

// dispatch admits what can start. Callers take turns: one who was served goes to the back.
func (g *Gate) dispatch() {
	for i := 0; i < len(g.shares.held); {
		a := g.shares.held[i]
		t := g.next(a)
		if t == nil {
			i++
			continue
		}
		g.shares.held = append(slices.Delete(g.shares.held, i, i+1), a)
		g.unhold(t)
		g.shares.start(t)
		close(t.admitted)
	}
	if len(g.shares.held) > 0 && !g.ticking {
		g.ticking = true
		time.AfterFunc(tick, func() {
			g.mu.Lock()
			defer g.mu.Unlock()
			g.ticking = false
			g.shares.advance()
			g.dispatch()
		})
	}
}

// next returns the caller's oldest request that can start, or nil.
func (g *Gate) next(a *account) (oldest *Ticket) {
	for _, queue := range a.waiting {
		if len(queue) > 0 && (oldest == nil || queue[0].since.Before(oldest.since)) && g.shares.allows(queue[0]) {
			oldest = queue[0]
		}
	}
	return oldest
}
