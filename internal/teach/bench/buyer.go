package bench

import (
	"context"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"lockstock/internal/shop"
)

const unitPrice = 100

// A buyer is one connection, and what the shop has told it.
type buyer struct {
	*conn
	crowd   *crowd
	number  int
	bearers []string // one, or one for each cart
	tokens  []string // taken beforehand
	random  *rand.Rand

	acknowledged map[string]shop.Status // by order number
	latencies    []time.Duration

	body   []byte // these three are only room to work in
	picked []int
	taken  []bool
}

func (b *buyer) bearer(try int) string { return b.bearers[try%len(b.bearers)] }

// prepare does all that the clock must not see.
func (b *buyer) prepare(ctx context.Context) error {
	for cart := range b.crowd.load.Carts {
		for _, sku := range b.pick() {
			if _, err := b.demand(ctx, request{"PUT", "/v1/cart/items/" + b.crowd.skus[sku], b.bearer(cart), []byte(`{"quantity":1}`)}); err != nil {
				return err
			}
		}
	}
	for try := range b.crowd.load.Tokens {
		token, err := b.takeToken(ctx, try)
		if err != nil {
			return err
		}
		b.tokens = append(b.tokens, token)
	}
	_, err := b.demand(ctx, request{"GET", "/healthz", b.bearer(0), nil}) // opens the connection
	clear(b.refusals)
	return err
}

// shop makes one checkout after another, until the run is over.
func (b *buyer) shop(ctx context.Context) error {
	for try := range b.crowd.load.triesEach() {
		planned, more := b.crowd.nextStart(ctx)
		if !more {
			break
		}
		orderNo, err := b.checkout(ctx, try)
		if err != nil {
			return err
		}
		b.latencies = append(b.latencies, time.Since(planned))
		b.crowd.checkouts.Add(1)
		if orderNo != "" {
			b.acknowledged[orderNo] = shop.Pending
			b.crowd.orders.Add(1)
			if err := b.maybeClose(ctx, orderNo, try); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

// checkout returns the number of the order, or nothing if it was refused.
func (b *buyer) checkout(ctx context.Context, try int) (orderNo string, err error) {
	token, err := b.takeToken(ctx, try)
	if err != nil {
		return "", err
	}
	b.body = appendAll(b.body[:0], `{"token":"`, token, `","receiver":{"name":"Benchmark","mobile":"555-0100"},`)
	if b.crowd.load.Carts > 0 {
		b.body = appendAll(b.body, `"from_cart":true}`)
	} else {
		before := `"items":[`
		for _, sku := range b.pick() {
			b.body, before = appendAll(b.body, before, `{"sku":"`, b.crowd.skus[sku], `","quantity":1}`), ","
		}
		b.body = appendAll(b.body, "]}")
	}
	a, err := b.insist(ctx, request{"POST", "/v1/orders", b.bearer(try), b.body})
	if !a.ok() {
		return "", err
	}
	return token, nil
}

func (b *buyer) takeToken(ctx context.Context, try int) (string, error) {
	if try < len(b.tokens) {
		return b.tokens[try], nil
	}
	a, err := b.demand(ctx, request{"POST", "/v1/order-tokens", b.bearer(try), nil})
	return a.text("token"), err
}

// pick draws the SKUs of an order. One that is drawn twice gives way to the next in rank.
func (b *buyer) pick() []int {
	weights := b.crowd.weightsUpTo
	b.picked = b.picked[:0]
	for range b.crowd.load.Lines {
		sku, _ := slices.BinarySearch(weights, b.random.Float64()*weights[len(weights)-1])
		for b.taken[sku] {
			sku = (sku + 1) % len(weights)
		}
		b.picked, b.taken[sku] = append(b.picked, sku), true
	}
	for _, sku := range b.picked {
		b.taken[sku] = false
	}
	return b.picked
}

// maybeClose pays or cancels the order, if that is its lot.
func (b *buyer) maybeClose(ctx context.Context, orderNo string, try int) error {
	load := b.crowd.load
	r, status, count := request{"POST", "/v1/orders/" + orderNo + "/cancel", b.bearer(try), nil}, shop.Cancelled, &b.crowd.cancelled
	switch lot := b.random.Float64(); {
	case lot >= load.Paid+load.Cancelled:
		return nil
	case lot < load.Paid:
		b.body = appendAll(b.body[:0], `{"reference":"bench-`, orderNo, `","amount":`, strconv.Itoa(unitPrice*load.Lines), "}")
		r, status, count = request{"POST", "/v1/orders/" + orderNo + "/payment", b.crowd.admin, b.body}, shop.Paid, &b.crowd.paid
	}
	a, err := b.insist(ctx, r)
	if a.ok() {
		b.acknowledged[orderNo] = status
		count.Add(1)
	}
	return err
}
