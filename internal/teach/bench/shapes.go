package bench

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"sync"

	"lockstock/internal/shop"
)

// A shape is one way for a buyer to give the shop much work. docs/bench.md describes each.
type shape struct {
	prepare func(context.Context, *greedyBuyer) error // optional, and not timed
	send    func(*flooder)
}

var shapes = map[string]shape{
	"orders":      {nil, func(f *flooder) { f.order(f.oneLine, nil) }},
	"big-orders":  {nil, func(f *flooder) { f.order(f.fullLines, nil) }},
	"made-up":     {nil, func(f *flooder) { f.order(f.madeUpLines, nil) }},
	"padded":      {nil, func(f *flooder) { f.order(f.oneLine, padding()) }},
	"cancels":     {nil, orderAndCancel},
	"tokens":      {nil, func(f *flooder) { f.send(issueToken(f.jwt)) }},
	"invalid":     {nil, sendInvalidBody},
	"skus":        {nil, func(f *flooder) { f.send(get("/v1/skus?limit=200", f.jwt)) }},
	"pages":       {placeFullOrders(200), func(f *flooder) { f.send(get("/v1/orders?limit=200", f.jwt)) }},
	"filters":     {placeOrdersToFilter, listUnderFilters},
	"reads":       {placeFullOrders(1), func(f *flooder) { f.send(get("/v1/orders/"+f.token, f.jwt)) }},
	"replays":     {placeFullOrders(1), func(f *flooder) { f.send(placeOrder(f.jwt, f.token, f.fullLines)) }},
	"refusals":    {takeOneToken, func(f *flooder) { f.send(placeOrder(f.jwt, f.token, f.madeUpLines)) }},
	"cart-reads":  {fillCart, func(f *flooder) { f.send(get("/v1/cart", f.jwt)) }},
	"cart-writes": {fillCart, changeCartLine},
}

// GreedyShapes lists what a greedy buyer can send.
func GreedyShapes() []string { return slices.Sorted(maps.Keys(shapes)) }

// padding is white space that brings a one-line order close to the limit of 1 MiB.
var padding = sync.OnceValue(func() []byte { return bytes.Repeat([]byte(" "), 1<<20-300) })

// manyLines is the start of an order of almost 1 MiB, with far more lines than are allowed.
var manyLines = sync.OnceValue(func() []byte {
	const line = `{"sku":"a","quantity":1},`
	return append([]byte(`{"items":[`), bytes.Repeat([]byte(line), len(padding())/len(line))...)
})

func sendInvalidBody(f *flooder) {
	f.send(request{method: "POST", path: "/v1/orders", jwt: f.jwt, padding: manyLines(), body: []byte(`{}]}`)})
}

func orderAndCancel(f *flooder) {
	if orderNo := f.order(f.fullLines, nil); orderNo != "" && f.send(cancelOrder(f.jwt, orderNo)).ok() {
		f.remember(orderNo, shop.Cancelled)
	}
}

func changeCartLine(f *flooder) {
	f.send(putCartLine(f.jwt, f.fullLines[f.turn%len(f.fullLines)].SKU, int64(1+f.turn%7)))
}

// listUnderFilters matches none of the buyer's orders, and no index can tell the shop so.
func listUnderFilters(f *flooder) {
	hot := "sku=" + f.oneLine[0].SKU
	filters := []string{hot, "status=paid", hot + "&status=pending", hot + "&closed_from=2000-01-01T00:00:00Z"}
	f.send(get("/v1/orders?limit=200&"+filters[f.turn%len(filters)], f.jwt))
}

// placeOrdersToFilter places as many orders as one page looks at, none of them for the hot SKU.
func placeOrdersToFilter(ctx context.Context, g *greedyBuyer) error {
	return g.placeOrders(ctx, 5000, g.fullLines[1:2])
}

func placeFullOrders(count int) func(context.Context, *greedyBuyer) error {
	return func(ctx context.Context, g *greedyBuyer) error { return g.placeOrders(ctx, count, g.fullLines) }
}

func (g *greedyBuyer) placeOrders(ctx context.Context, count int, lines []line) error {
	return shareOut(ctx, g.clients[:preparingConnections], count, func(ctx context.Context, c *client, job int) error {
		token, err := c.takeToken(ctx, g.jwts[0])
		if err != nil {
			return err
		}
		if job == 0 {
			g.token = token
		}
		g.remember(token, shop.Pending)
		_, err = c.mustSucceed(ctx, placeOrder(g.jwts[0], token, lines))
		return err
	})
}

func takeOneToken(ctx context.Context, g *greedyBuyer) (err error) {
	g.token, err = g.clients[0].takeToken(ctx, g.jwts[0])
	return err
}

func fillCart(ctx context.Context, g *greedyBuyer) error {
	return shareOut(ctx, g.clients[:1], len(g.fullLines), func(ctx context.Context, c *client, i int) error {
		_, err := c.mustSucceed(ctx, putCartLine(g.jwts[0], g.fullLines[i].SKU, 1))
		return err
	})
}
