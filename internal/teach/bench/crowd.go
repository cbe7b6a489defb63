package bench

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"lockstock/internal/auth"
	"lockstock/internal/shop"
)

const jwtLife = 3 * time.Hour

// A crowd is the buyers of one run, and the SKUs that are made for them. No other run has their names.
type crowd struct {
	load   Load
	name   string
	secret string
	admin  string // a JWT
	buyers []*buyer
	greedy *greedyBuyer // nil if there is none

	clients     []*client  // of all the buyers
	accounts    []*account // likewise
	skus        []string   // the first load.SKUs are the ones that the ordinary buyers choose from
	weightsUpTo []float64  // their weights, added up to each
}

// newCrowd spreads the buyers evenly over the sites. It sends nothing yet.
func newCrowd(load Load, greedy *Greedy, sites []site, secret string) (c *crowd, err error) {
	c = &crowd{load: load, secret: secret, name: "bench-" + strings.ToLower(cryptorand.Text()[:8])}
	if c.admin, err = auth.Sign(secret, shop.Caller{Name: c.name, Role: shop.Admin}, jwtLife); err != nil {
		return nil, err
	}
	c.nameSKUs(load.SKUs)
	weight := 0.0
	for rank := 1; rank <= load.SKUs; rank++ {
		weight += math.Pow(float64(rank), -load.Skew)
		c.weightsUpTo = append(c.weightsUpTo, weight)
	}
	for number := range load.Buyers {
		b := &buyer{
			client: c.newClient(sites), crowd: c, taken: make([]bool, load.SKUs),
			random: rand.New(rand.NewPCG(1, uint64(number))), // every contender meets the same choices
		}
		if err := c.open(&b.account, max(load.Carts, 1)); err != nil {
			return nil, err
		}
		c.buyers = append(c.buyers, b)
	}
	if greedy != nil {
		c.greedy = c.newGreedyBuyer(*greedy, sites)
		err = c.open(&c.greedy.account, 1)
	}
	return c, err
}

// nameSKUs makes sure that there are at least so many.
func (c *crowd) nameSKUs(count int) {
	for len(c.skus) < count {
		c.skus = append(c.skus, fmt.Sprint(c.name, "-", len(c.skus)+1))
	}
}

func (c *crowd) newClient(sites []site) *client {
	client := newClient(sites[len(c.clients)%len(sites)])
	c.clients = append(c.clients, client)
	return client
}

// open signs the account's JWTs, each under another name.
func (c *crowd) open(a *account, names int) (err error) {
	a.name, a.acknowledged = fmt.Sprint(c.name, "-", len(c.accounts)), map[string]shop.Status{}
	for i := 0; i < names && err == nil; i++ {
		err = a.addName(c.secret)
	}
	c.accounts = append(c.accounts, a)
	return err
}

func (a *account) addName(secret string) error {
	jwt, err := auth.Sign(secret, shop.Caller{Name: fmt.Sprint(a.name, "-", len(a.jwts))}, jwtLife)
	a.jwts = append(a.jwts, jwt)
	return err
}

// eachBuyer has all the ordinary buyers do something at once.
func (c *crowd) eachBuyer(ctx context.Context, do func(*buyer, context.Context) error) error {
	return shareOut(ctx, c.clients[:len(c.buyers)], len(c.buyers), func(ctx context.Context, _ *client, i int) error { return do(c.buyers[i], ctx) })
}

// forEach shares out work on the items among the ordinary buyers' connections.
func (c *crowd) forEach[Item any](ctx context.Context, items []Item, do func(context.Context, *client, Item) error) error {
	return shareOut(ctx, c.clients[:len(c.buyers)], len(items), func(ctx context.Context, over *client, i int) error { return do(ctx, over, items[i]) })
}

func (c *crowd) putOnSale(ctx context.Context, over *client, sku string) error {
	_, err := over.mustSucceed(ctx, putSKU(c.admin, sku, c.load.limit()))
	if err == nil {
		_, err = over.mustSucceed(ctx, addStock(c.admin, sku, c.load.Stock))
	}
	return err
}

// measure prepares the sale, and runs it. It calls report on the caller's goroutine.
func (c *crowd) measure(ctx context.Context, report func(Progress)) (result Result, err error) {
	if err := c.forEach(ctx, c.skus, c.putOnSale); err != nil {
		return result, err
	}
	if err := c.eachBuyer(ctx, (*buyer).prepare); err != nil {
		return result, err
	}
	if c.greedy == nil {
		result, err = c.sell(ctx, Selling, report)
	} else {
		result, err = c.greedy.measureShare(ctx, report)
	}
	if err == nil {
		report(c.load.progress(Auditing, result))
	}
	return result, err
}

// disconnect also ends the requests that are waiting for an answer. Any goroutine may call it.
func (c *crowd) disconnect() {
	for _, client := range c.clients {
		client.close()
	}
}
