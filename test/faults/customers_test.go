//go:build linux

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
)

const (
	arrivalGap   = 40 * time.Millisecond
	maxCustomers = 64 // at once
	retryPause   = 200 * time.Millisecond
	perBuyer     = 2
)

// The SKUs. The first two never run out.
const (
	bread, milk = "bread", "milk"
	scarce      = "scarce"  // restocked more slowly than it sells
	limited     = "limited" // on bread's shelf
)

// A journal is all that the shop has told its callers.
type journal struct {
	mu        sync.Mutex
	purchases map[string]*purchase // by token
	stocked   map[string]int64     // units, by SKU
	counts    []shop.Adjustment
}

// A purchase is one token's story.
type purchase struct {
	lines    []shop.Line
	told     []shop.Order // every answer that showed the order
	created  int          // how many of those were 201
	refusals []shop.Code  // final ones
	closings []closing
	amended  []shop.Amendment // shipments and returns
}

// A closing is a payment or a cancel, with its final answer.
type closing struct {
	reference string // empty for a cancel
	outcome   string
	shown     shop.Order // if the outcome is 200
}

// A customer makes one visit. Its choices come from the seed; its timing is the machine's.
type customer struct {
	*round
	ctx  context.Context // ends when it stops retrying
	name string
	dice *rand.Rand
}

func (r *round) newCustomer() customer {
	n := r.visits.Add(1)
	return customer{r, r.ctx, fmt.Sprint("buyer-", n), rand.New(rand.NewPCG(r.seed, n))}
}

// twin is the same person in another window.
func (c customer) twin() customer {
	return customer{c.round, c.ctx, c.name, rand.New(rand.NewPCG(c.dice.Uint64(), 0))}
}

func (c customer) chance(percent int) bool { return c.dice.IntN(100) < percent }

// openDoors lets customers in at a steady pace. closeDoors waits until each has had its final answers.
func (r *round) openDoors() (closeDoors func()) {
	open, stop := context.WithCancel(r.ctx)
	inside := make(chan struct{}, maxCustomers)
	r.busy.Go(func() {
		for sleep(open, arrivalGap) {
			select {
			case inside <- struct{}{}:
				r.busy.Go(func() {
					r.newCustomer().visit()
					<-inside
				})
			default:
			}
		}
	})
	return func() {
		stop()
		r.busy.Wait()
	}
}

func (c customer) visit() {
	quantity := 1 + c.dice.Int64N(3)
	lines := []shop.Line{apptest.Units(quantity, []string{bread, milk}[c.dice.IntN(2)])}
	fromCart := false
	switch kind := c.dice.IntN(10); {
	case kind == 0:
		c.workInTheWarehouse(quantity)
		return
	case kind == 1:
		fromCart = true
		c.retry(shop.Buyer, "PUT", "/v1/cart/items/"+lines[0].SKU, fmt.Sprintf(`{"quantity":%d}`, quantity), "200")
	case kind == 2:
		c.name, lines = fmt.Sprint("fan-", c.dice.IntN(40)), []shop.Line{apptest.Units(1+quantity%perBuyer, limited)}
	case kind < 7:
		lines = append(lines, apptest.Units(quantity, scarce))
	}
	token := c.takeToken(lines)
	sleep(c.ctx, time.Duration(c.dice.IntN(300))*time.Millisecond) // so that a fault finds tokens unspent
	if fromCart {
		lines = nil
	}
	body := apptest.Submission(token, lines...)
	if twin := c.twin(); c.chance(15) { // a double click, which is retried only for as long as the visit lasts
		var leave context.CancelFunc
		twin.ctx, leave = context.WithCancel(c.ctx)
		defer leave()
		c.busy.Go(func() { twin.submit(token, body) })
	}
	order, placed := c.submit(token, body)
	if !placed {
		return
	}
	if twin := c.twin(); c.chance(15) {
		c.busy.Go(func() { twin.extend(order) })
	}
	if c.chance(10) {
		c.changeReceiver(order)
	}
	if c.chance(20) {
		sleep(c.ctx, time.Until(order.ExpiresAt.UTC())) // to race the timeout
	}
	if twin := c.twin(); c.chance(35) {
		c.busy.Go(func() { twin.cancel(order) })
	}
	if c.chance(45) {
		if c.pay(order, "first") && c.chance(60) {
			c.fulfil(order)
		}
		if c.chance(30) { // the provider repeats its notice, or the buyer was charged again
			c.pay(order, []string{"first", "second"}[c.dice.IntN(2)])
		}
	}
}

func (c customer) takeToken(lines []shop.Line) string {
	answer, ok := c.retry(shop.Buyer, "POST", "/v1/order-tokens", "", "201")
	if !ok {
		return ""
	}
	return c.journal.open(answer, lines)
}

func (c customer) submit(token, body string) (shop.Order, bool) {
	answer, _ := c.retry(shop.Buyer, "POST", "/v1/orders", body, "201", "200", "sold_out", "limit_exceeded", "token_invalid")
	order, placed := c.journal.noteSubmission(token, answer)
	if placed {
		c.newest.Store(&receipt{c, order.No})
	}
	return order, placed
}

// pay and cancel note even not_found, which is never true of an order that was placed: checkClosings reports it.
func (c customer) pay(order shop.Order, charge string) (paid bool) {
	reference := charge + "-" + order.No
	body := fmt.Sprintf(`{"reference":%q,"amount":%d}`, reference, order.Total)
	if answer, ok := c.retry(shop.Payments, "POST", "/v1/orders/"+order.No+"/payment", body, "200", "order_cancelled", "already_paid", "not_found"); ok {
		c.journal.noteClosing(order.No, reference, answer)
		return answer.Status == http.StatusOK
	}
	return false
}

func (c customer) cancel(order shop.Order) {
	if answer, ok := c.retry(shop.Buyer, "POST", "/v1/orders/"+order.No+"/cancel", "", "200", "already_paid", "not_found"); ok {
		c.journal.noteClosing(order.No, "", answer)
	}
}

// retry follows the retry rule, at either instance, and with a timeout that is often less than the shop's.
// It reports whether the final answer was one of those allowed.
func (c customer) retry(role shop.Role, method, path, body string, allowed ...string) (apptest.Answer, bool) {
	for deadline := time.Now().Add(giveUpAfter); c.ctx.Err() == nil; sleep(c.ctx, retryPause) {
		timeout := []time.Duration{500 * time.Millisecond, time.Second, 5 * time.Second}[c.dice.IntN(3)]
		answer, final := try(c.ctx, c.instances[c.dice.IntN(2)].site().As(c.name, role), timeout, method, path, body)
		switch {
		case final && slices.Contains(allowed, answer.Outcome()):
			return answer, true
		case final:
			c.broken(answersAsDocumented, "%s %s got %d %s", method, path, answer.Status, answer.Body)
			return apptest.Answer{}, false
		case time.Now().After(deadline):
			c.abandon("%s %s has no final answer after %v; the last was %d %s", method, path, giveUpAfter, answer.Status, answer.Body)
		}
	}
	return apptest.Answer{}, false
}

// try sends a request once, and reports whether its answer is final.
func try(ctx context.Context, client apptest.Client, timeout time.Duration, method, path, body string) (answer apptest.Answer, final bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	answer, err := client.Try(ctx, method, path, body)
	return answer, err == nil && answer.Status != http.StatusServiceUnavailable && answer.Code != shop.TokenInUse
}

// sleep reports whether ctx outlasted it.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

func (j *journal) addStock(sku string, units int64) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.stocked[sku] += units
}

// open starts the story of the token in the answer.
func (j *journal) open(issued apptest.Answer, lines []shop.Line) (token string) {
	token = apptest.Decode[struct{ Token string }](issued).Token
	j.mu.Lock()
	defer j.mu.Unlock()
	j.purchases[token] = &purchase{lines: lines}
	return token
}

// noteSubmission takes a final answer, or the zero one if there was none.
func (j *journal) noteSubmission(token string, answer apptest.Answer) (order shop.Order, placed bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p := j.purchases[token]
	switch {
	case answer.Status == 0:
		return order, false
	case answer.Code != "":
		p.refusals = append(p.refusals, answer.Code)
		return order, false
	case answer.Status == http.StatusCreated:
		p.created++
	}
	order = answer.Order()
	p.told = append(p.told, order)
	return order, true
}

// noteClosing takes the final answer to a payment, or with no reference to a cancel.
func (j *journal) noteClosing(no, reference string, answer apptest.Answer) {
	j.mu.Lock()
	defer j.mu.Unlock()
	p, c := j.purchases[no], closing{reference: reference, outcome: answer.Outcome()}
	if answer.Status == http.StatusOK {
		c.shown = answer.Order()
		p.told = append(p.told, c.shown)
	}
	p.closings = append(p.closings, c)
}
