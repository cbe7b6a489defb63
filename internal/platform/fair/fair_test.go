package fair_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"lockstock/internal/platform/fair"
)

// A server does one request at a time, on synctest's clock, so the shares are exact.
type server struct {
	gate    fair.Gate
	turn    chan struct{}
	end     time.Time
	callers sync.WaitGroup
}

const (
	run = 20 * time.Second
	// leastServed is once in each longest wait.
	leastServed = 7
)

func newServer() *server { return &server{turn: make(chan struct{}, 1), end: time.Now().Add(run)} }

// A load is requests of one kind, each sent when the last has been answered.
type load struct {
	ticket     fair.Ticket
	takes      time.Duration
	lateWeight int // known after the work
	readWeight int // known after a first, light part
	pause      time.Duration

	served, busy atomic.Int64
}

func (l *load) share() float64 { return float64(l.served.Load()) * l.takes.Seconds() / run.Seconds() }

// send opens connections, each under a name of its own unless the load has one.
func (s *server) send(connections int, l *load) *load {
	for i := range connections {
		s.callers.Go(func() {
			for ; time.Now().Before(s.end); time.Sleep(l.pause) {
				t := l.ticket
				if t.Caller == "" {
					t.Caller = fmt.Sprintf("%p-%d", l, i)
				}
				ctx := fair.NewContext(context.Background(), &t)
				err := s.gate.Enter(ctx, &t)
				if err == nil && l.readWeight > 0 {
					time.Sleep(time.Millisecond)
					fair.Weigh(ctx, l.readWeight)
					err = fair.Reenter(ctx)
				}
				if errors.Is(err, fair.ErrBusy) {
					l.busy.Add(1)
					continue
				}
				s.turn <- struct{}{}
				if time.Now().Before(s.end) {
					time.Sleep(l.takes)
					l.served.Add(1)
				}
				<-s.turn
				fair.Weigh(ctx, l.lateWeight)
				t.Leave()
			}
		})
	}
	return l
}

func crowd(s *server) *load { return s.send(32, &load{takes: time.Millisecond}) }

func TestOneCallerCannotTakeTheServer(t *testing.T) {
	for _, connections := range []int{1, 8, 256} {
		for name, greedy := range map[string]func() *load{
			"light":         func() *load { return &load{takes: time.Millisecond} },
			"heavy":         func() *load { return &load{ticket: fair.Ticket{Weight: 200}, takes: 100 * time.Millisecond} },
			"found heavy":   func() *load { return &load{lateWeight: 200, takes: 20 * time.Millisecond} },
			"read as heavy": func() *load { return &load{readWeight: 200, takes: 100 * time.Millisecond} },
			"lists": func() *load {
				return &load{ticket: fair.Ticket{Class: fair.OwnBulk, Weight: 64}, takes: 30 * time.Millisecond}
			},
			"admin's lists": func() *load {
				return &load{ticket: fair.Ticket{Class: fair.OnlyBulk, Weight: 64}, takes: 30 * time.Millisecond}
			},
		} {
			synctest.Test(t, func(t *testing.T) {
				s, greedy := newServer(), greedy()
				others := crowd(s)
				time.Sleep(200 * time.Millisecond)
				greedy.ticket.Caller = "greedy"
				s.send(connections, greedy)
				s.callers.Wait()
				if others.share() < 0.5 || others.busy.Load() > 0 || greedy.served.Load() < leastServed {
					t.Errorf("beside %d connections of %s requests, of which %d were served, the others got %.2f of the time and %d refusals",
						connections, name, greedy.served.Load(), others.share(), others.busy.Load())
				}
			})
		}
	}
}

func TestACallerWhoIsAloneOrNearlyIsNotSlowed(t *testing.T) {
	for _, visitors := range []int{0, 1} {
		synctest.Test(t, func(t *testing.T) {
			s := newServer()
			storefront := s.send(64, &load{ticket: fair.Ticket{Caller: "storefront", Weight: 17}, takes: time.Millisecond})
			s.send(visitors, &load{takes: time.Millisecond, pause: 250 * time.Millisecond})
			s.callers.Wait()
			if storefront.share() < 0.99 || storefront.busy.Load() > 0 {
				t.Errorf("with %d visitors, the storefront got %.3f of the time and %d refusals", visitors, storefront.share(), storefront.busy.Load())
			}
		})
	}
}

func TestBulkWorkIsBoundedAsAWholeAndNobodysIsStarved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, list := newServer(), fair.Ticket{Class: fair.OwnBulk, Weight: 64}
		buyers := crowd(s)
		time.Sleep(200 * time.Millisecond)
		s.send(40, &load{ticket: list, takes: 5 * time.Millisecond})
		admin := s.send(1, &load{ticket: fair.Ticket{Caller: "admin", Class: fair.OnlyBulk}, takes: time.Millisecond})
		s.callers.Wait()
		if buyers.share() < 0.7 || admin.served.Load() < leastServed || admin.busy.Load() > 0 {
			t.Errorf("the buyers got %.2f of the time; the admin was served %d times and refused %d", buyers.share(), admin.served.Load(), admin.busy.Load())
		}
	})
}

func TestAWaitEndsWithItsContextOrAsBusy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var gate fair.Gate
		enter := func(ctx context.Context) (*fair.Ticket, error) {
			ticket := &fair.Ticket{Caller: "a", Weight: fair.MaxWeight}
			return ticket, gate.Enter(ctx, ticket)
		}
		first, err := enter(t.Context())
		for i := 0; err == nil; i++ {
			if _, err = enter(t.Context()); i > 100 {
				t.Fatal("there is no bound on one caller's requests")
			}
		}
		brief, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, left := enter(brief); !errors.Is(err, fair.ErrBusy) || !errors.Is(left, context.DeadlineExceeded) {
			t.Errorf("got %v and %v", err, left)
		}
		time.AfterFunc(time.Second, first.Leave)
		if _, err := enter(t.Context()); err != nil {
			t.Errorf("with room again: %v", err)
		}
	})
}

func TestAClientThatStallsTakesNothingFromAnyone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newServer()
		for i := range 6 {
			s.callers.Go(func() {
				ticket := fair.Ticket{Caller: fmt.Sprint("stalled-", i), Class: fair.OwnBulk, Weight: fair.MaxWeight}
				if err := s.gate.Enter(t.Context(), &ticket); err != nil {
					t.Error(err)
				}
				ticket.WaitForClient(func() { time.Sleep(run) })
				ticket.Leave()
			})
		}
		storefront := s.send(64, &load{ticket: fair.Ticket{Caller: "storefront"}, takes: time.Millisecond})
		admin := s.send(1, &load{ticket: fair.Ticket{Caller: "admin", Class: fair.OnlyBulk}, takes: time.Millisecond, pause: time.Second})
		s.callers.Wait()
		if storefront.share() < 0.99 || admin.served.Load() < 18 {
			t.Errorf("the storefront got %.3f of the time, and the admin was served %d times", storefront.share(), admin.served.Load())
		}
	})
}
