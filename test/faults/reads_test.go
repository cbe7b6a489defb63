//go:build linux

package faults

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
)

const readsTrue promise = "a read shows every change that was acknowledged before it was sent, and none that was not asked for"

// tally is a SKU that nobody buys. The witness adds one unit at a time, so its count says how old a read is.
const tally = "tally"

// A witness makes changes, and asks both instances about each as soon as it is acknowledged.
type witness struct {
	*round
	added atomic.Int64 // to the tally, with the unit that is on its way
}

// watch goes on until stop is called, which waits for the visit that is under way.
func (w *witness) watch() (stop func()) {
	watching, cancel := context.WithCancel(w.ctx)
	var looking sync.WaitGroup
	repeat := func(look func()) {
		for sleep(watching, 100*time.Millisecond) {
			look()
		}
	}
	looking.Go(func() { repeat(func() { w.visit(w.newCustomer()) }) })
	looking.Go(func() { repeat(w.askAboutNewest) })
	return func() {
		cancel()
		looking.Wait()
	}
}

// A receipt is an order that a customer was told of.
type receipt struct {
	buyer   customer
	orderNo string
}

// askAboutNewest goes on while the witness's own change is stuck at an old primary, which is just when reads can be stale.
func (w *witness) askAboutNewest() {
	if r := w.newest.Swap(nil); r != nil {
		r.buyer.ask("/v1/orders/"+r.orderNo, func(answer apptest.Answer) bool { return answer.Order().No == r.orderNo })
	}
}

func (w *witness) visit(c customer) {
	least := w.added.Add(1)
	c.restock(tally, 1)
	c.ask(apptest.SKUPath(tally), func(answer apptest.Answer) bool {
		available := apptest.Decode[shop.SKU](answer).Available
		return least <= available && available <= w.added.Load()
	})

	if _, ok := c.retry(shop.Buyer, "PUT", "/v1/cart/items/"+milk, `{"quantity":2}`, "200"); ok {
		c.ask("/v1/cart", func(answer apptest.Answer) bool {
			lines := apptest.Decode[shop.Cart](answer).Items
			return len(lines) == 1 && lines[0].SKU == milk && lines[0].Quantity == 2
		})
	}

	lines := []shop.Line{apptest.Units(1, milk)}
	token := c.takeToken(lines)
	order, placed := c.submit(token, apptest.Submission(token, lines...))
	if !placed {
		return
	}
	c.askAbout(order, false)
	c.pay(order, "first") // it is closed now, by this or by its timeout
	c.askAbout(order, true)
}

// askAbout reads the buyer's only order, alone and in the list. The journal holds what is shown against the rows.
func (c customer) askAbout(order shop.Order, closed bool) {
	isCurrent := func(shown shop.Order) bool {
		c.journal.noteShown(order.No, shown)
		return !closed || shown.Status != shop.Pending
	}
	c.ask("/v1/orders/"+order.No, func(answer apptest.Answer) bool { return isCurrent(answer.Order()) })
	c.ask("/v1/orders", func(answer apptest.Answer) bool {
		return slices.ContainsFunc(apptest.Decode[shop.Page[shop.Order]](answer).Items, isCurrent)
	})
}

// ask sends a read to each instance, once. An instance may fail to answer it, but must not answer wrongly.
func (c customer) ask(path string, isRight func(apptest.Answer) bool) {
	if c.ctx.Err() != nil {
		return // the change may not have been acknowledged
	}
	for i, in := range c.instances {
		c.busy.Go(func() {
			answer, final := try(c.ctx, in.site().Buyer(c.name), resumeWithin, "GET", path, "")
			if final && (answer.Status != http.StatusOK || !isRight(answer)) {
				c.broken(readsTrue, "instance %d answered GET %s with %d %s", i, path, answer.Status, answer.Body)
			}
		})
	}
}

func (j *journal) noteShown(no string, shown shop.Order) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.purchases[no].told = append(j.purchases[no].told, shown)
}
