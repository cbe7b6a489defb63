package bench

import (
	"context"
	cryptorand "crypto/rand"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"lockstock/internal/auth"
	"lockstock/internal/shop"
)

const (
	bearerLife       = 3 * time.Hour
	progressInterval = 50 * time.Millisecond
)

// A crowd is the buyers of one run, and the SKUs that are made for them. No other run has their names.
type crowd struct {
	load        Load
	buyers      []*buyer
	admin       string
	skus        []string
	weightsUpTo []float64 // the weights of the SKUs, added up to each

	started, ended                               time.Time
	arrivals, checkouts, orders, paid, cancelled atomic.Int64
}

// newCrowd spreads the buyers evenly over the sites. It sends nothing yet.
func newCrowd(load Load, sites []site, secret string) (c *crowd, err error) {
	name := "bench-" + strings.ToLower(cryptorand.Text()[:8])
	c = &crowd{load: load}
	if c.admin, err = auth.Sign(secret, auth.Caller{Name: name, Role: auth.Admin}, bearerLife); err != nil {
		return nil, err
	}
	weight := 0.0
	for rank := 1; rank <= load.SKUs; rank++ {
		weight += math.Pow(float64(rank), -load.Skew)
		c.skus, c.weightsUpTo = append(c.skus, fmt.Sprint(name, "-", rank)), append(c.weightsUpTo, weight)
	}
	for number := range load.Buyers {
		b := &buyer{
			conn: newConn(sites[number%len(sites)]), crowd: c, number: number, bearers: make([]string, max(load.Carts, 1)),
			random:       rand.New(rand.NewPCG(1, uint64(number))), // every contender meets the same choices
			acknowledged: map[string]shop.Status{}, taken: make([]bool, load.SKUs),
		}
		for i := range b.bearers {
			if b.bearers[i], err = auth.Sign(secret, auth.Caller{Name: fmt.Sprint(name, "-", number, "-", i)}, bearerLife); err != nil {
				return nil, err
			}
		}
		c.buyers = append(c.buyers, b)
	}
	return c, nil
}

// together has all the buyers do something at once. The first to fail stops the others.
func (c *crowd) together(ctx context.Context, do func(*buyer, context.Context) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, b := range c.buyers {
		group.Go(func() error { return do(b, ctx) })
	}
	return group.Wait()
}

// forEachSKU shares out work on the SKUs among the buyers' connections.
func (c *crowd) forEachSKU(ctx context.Context, do func(ctx context.Context, over *conn, sku string) error) error {
	return c.together(ctx, func(b *buyer, ctx context.Context) error {
		for i := b.number; i < len(c.skus); i += len(c.buyers) {
			if err := do(ctx, b.conn, c.skus[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (c *crowd) putOnSale(ctx context.Context, over *conn, sku string) error {
	flash := ""
	if c.load.PerBuyer > 0 {
		flash = fmt.Sprintf(`,"flash":{"starts_at":"2020-01-01T00:00:00Z","ends_at":"2200-01-01T00:00:00Z","per_buyer":%d}`, c.load.PerBuyer)
	}
	_, err := over.demand(ctx, request{"PUT", "/v1/skus/" + sku, c.admin, fmt.Appendf(nil, `{"name":"Benchmark goods","price":%d%s}`, unitPrice, flash)})
	if err == nil {
		_, err = over.demand(ctx, request{"POST", "/v1/skus/" + sku + "/adjustments", c.admin, fmt.Appendf(nil, `{"id":"bench","delta":%d}`, c.load.Stock)})
	}
	return err
}

// measure prepares the sale, and runs it. It calls report on the caller's goroutine.
func (c *crowd) measure(ctx context.Context, report func(Progress)) (Result, error) {
	if err := c.forEachSKU(ctx, c.putOnSale); err != nil {
		return Result{}, err
	}
	if err := c.together(ctx, (*buyer).prepare); err != nil {
		return Result{}, err
	}

	ticker, over := time.NewTicker(progressInterval), make(chan error, 1)
	defer ticker.Stop()
	c.started = time.Now()
	go func() {
		err := c.together(ctx, (*buyer).shop)
		c.ended = time.Now()
		over <- err
	}()
	for {
		report(c.progress(Selling))
		select {
		case <-ticker.C:
		case err := <-over:
			if err != nil {
				return Result{}, err
			}
			report(c.progress(Auditing))
			return c.result(), nil
		}
	}
}

// nextStart waits for the time of the next checkout, and returns it.
//
// At a fixed rate that time is planned, however late a buyer is free: a shop that stalls is charged for
// everyone who would have come meanwhile. It gets as long again as the run to catch up.
func (c *crowd) nextStart(ctx context.Context) (planned time.Time, more bool) {
	now := time.Now()
	if c.load.Rate == 0 {
		return now, now.Sub(c.started) < c.load.duration()
	}
	arrival := c.arrivals.Add(1) - 1
	if arrival >= c.load.mostCheckouts() || now.Sub(c.started) >= 2*c.load.duration() {
		return now, false
	}
	planned = c.started.Add(time.Duration(float64(arrival) / c.load.Rate * float64(time.Second)))
	select {
	case <-time.After(planned.Sub(now)):
		return planned, true
	case <-ctx.Done():
		return now, false
	}
}

func (c *crowd) progress(phase Phase) Progress {
	cancelled := c.cancelled.Load() // before the orders, so that each of these is among those
	p := Progress{Phase: phase, Done: 1, Orders: c.orders.Load(), Checkouts: c.checkouts.Load(), Stock: c.load.allStock()}
	p.Units = (p.Orders - cancelled) * int64(c.load.Lines)
	if phase != Selling {
		p.Seconds = c.ended.Sub(c.started).Seconds()
		return p
	}
	p.Seconds = time.Since(c.started).Seconds()
	p.Done = min(1, max(p.Seconds/c.load.duration().Seconds(), float64(p.Checkouts)/float64(c.load.mostCheckouts())))
	return p
}

func (c *crowd) result() Result {
	r := Result{
		Seconds: c.ended.Sub(c.started).Seconds(), Refusals: map[string]int64{},
		Checkouts: c.checkouts.Load(), Orders: c.orders.Load(), Paid: c.paid.Load(), Cancelled: c.cancelled.Load(),
	}
	if c.load.Rate > 0 {
		r.Missed = c.load.mostCheckouts() - r.Checkouts
		r.Seconds = max(r.Seconds, float64(r.Checkouts)/c.load.Rate) // the last arrival has its interval too
	}
	if r.Checkouts > 0 {
		r.OrdersPerSecond, r.CheckoutsPerSecond = float64(r.Orders)/r.Seconds, float64(r.Checkouts)/r.Seconds
	}
	var latencies []time.Duration
	for _, b := range c.buyers {
		latencies = append(latencies, b.latencies...)
		for code, count := range b.refusals {
			r.Refusals[code] += count
		}
	}
	slices.Sort(latencies)
	r.P50Ms, r.P99Ms = percentileMs(latencies, 50), percentileMs(latencies, 99)
	return r
}

// percentileMs is by nearest rank.
func percentileMs(sorted []time.Duration, percent int) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return float64(sorted[(len(sorted)*percent+99)/100-1].Microseconds()) / 1000
}

func (c *crowd) hangUp() {
	for _, b := range c.buyers {
		b.close()
	}
}
