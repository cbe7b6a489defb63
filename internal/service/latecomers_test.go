package service_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/stock"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// paused is a strategy that does something else, once, just before its read or just after.
type paused struct {
	stock.Strategy
	before, after atomic.Pointer[func()]
	guards        atomic.Int32
}

func (s *paused) Guard(ctx context.Context, skus []string) (*stock.Guard, error) {
	run := func(pause *atomic.Pointer[func()]) {
		if meanwhile := pause.Swap(nil); meanwhile != nil {
			(*meanwhile)()
		}
	}
	s.guards.Add(1)
	run(&s.before)
	defer run(&s.after)
	return s.Strategy.Guard(ctx, skus)
}

// A queue is an instance whose next batch can be paused, and a buyer who comes during the pause.
type queue struct {
	*paused
	shop     *apptest.Shop
	instance *apptest.Instance
}

func newQueue(t *testing.T, units int64, strategy func(*database.Pools) stock.Strategy) *queue {
	q := &queue{paused: &paused{}, shop: apptest.NewShop(t, apptest.Servers(t))}
	q.instance = q.shop.Start(func(o *app.Options) {
		o.OwnStrategy = func(db *database.Pools) stock.Strategy {
			q.Strategy = strategy(db)
			return q.paused
		}
	})
	q.instance.Stock("a", units)
	q.guards.Store(0)
	return q
}

// race has alice order. Her batch pauses for meanwhile, and then until bob's order is waiting.
func (q *queue) race(t *testing.T, pause *atomic.Pointer[func()], meanwhile func()) (bob apptest.Answer) {
	reached, resume := make(chan struct{}), make(chan struct{})
	first, late := make(chan apptest.Answer, 1), make(chan apptest.Answer, 1)
	pause.Store(new(func() {
		close(reached)
		select {
		case <-resume:
		case <-t.Context().Done():
		}
	}))
	go func() { first <- q.instance.Buyer("alice").Checkout(units(1, "a")) }()
	<-reached
	meanwhile()
	go func() { late <- q.instance.Buyer("bob").Checkout(units(1, "a")) }()
	testenv.Eventually(t, "bob waits", func() bool { return q.instance.App.Service.Waiting() == 1 })
	close(resume)
	<-first
	return <-late
}

func optimistic(db *database.Pools) stock.Strategy  { return stock.Optimistic{DB: db.Batches} }
func pessimistic(db *database.Pools) stock.Strategy { return stock.Pessimistic{DB: db.Batches} }

func TestWhoComesBeforeTheReadJoinsTheBatch(t *testing.T) {
	q := newQueue(t, 2, optimistic)
	q.race(t, &q.before, func() {})
	if q.instance.WantStock("a", 0, 2, 0); q.guards.Load() != 1 {
		t.Errorf("they took %d transactions", q.guards.Load())
	}
}

func TestNobodyIsRefusedOnAReadFromBeforeTheyCame(t *testing.T) {
	q := newQueue(t, 0, optimistic)
	other := q.shop.Start()
	bob := q.race(t, &q.after, func() {
		other.Admin().Do("POST", "/v1/skus/a/adjustments", `{"id":"restock","delta":2}`).Want("201")
	})
	bob.Want("201")
}

func TestWhoComesWhileTheRowIsLockedJoinsAtTheirOwnTime(t *testing.T) {
	q := newQueue(t, 2, pessimistic)
	var came millis.Time
	bob := q.race(t, &q.after, func() {
		time.Sleep(2 * time.Millisecond) // so that the clock has moved since the read
		var err error
		came, err = database.Now(q.instance.App.Database.DB)
		testenv.Must(t, err)
	})
	if placed := bob.Order().CreatedAt; placed < came || q.guards.Load() != 1 {
		t.Errorf("bob came at %d, and ordered at %d, after %d transactions", came, placed, q.guards.Load())
	}
}
