package bench

import (
	"context"
	"slices"
	"sync/atomic"
	"time"
)

const progressInterval = 50 * time.Millisecond

// A sale is the part of a run that is timed.
type sale struct {
	load                                         Load
	started                                      time.Time
	arrivals, checkouts, orders, paid, cancelled atomic.Int64
}

// sell lets the ordinary buyers shop until the load's end. It calls report on the caller's goroutine.
func (c *crowd) sell(ctx context.Context, phase Phase, report func(Progress)) (Result, error) {
	ticker, over := time.NewTicker(progressInterval), make(chan error, 1)
	defer ticker.Stop()
	s := &sale{load: c.load, started: time.Now()}
	report(c.load.progress(phase, s.soFar())) // before the first order, which the caller may have to prepare for
	var final Result
	go func() {
		err := c.eachBuyer(ctx, func(b *buyer, ctx context.Context) error { return b.shop(ctx, s) })
		final = s.result(c.buyers)
		over <- err
	}()
	for {
		select {
		case <-ticker.C:
			report(c.load.progress(phase, s.soFar()))
		case err := <-over:
			return final, err
		}
	}
}

// nextStart waits for the time of the next checkout, and returns it.
//
// At a fixed rate that time is planned, however late a buyer is free. So if the shop stalls, the wait of everyone
// who would have come meanwhile is counted. The shop may take twice the duration to serve them all.
func (s *sale) nextStart(ctx context.Context, try int) (planned time.Time, more bool) {
	now := time.Now()
	if s.load.Rate == 0 {
		return now, try == 0 || now.Sub(s.started) < s.load.duration()
	}
	arrival := s.arrivals.Add(1) - 1
	if arrival >= s.load.mostCheckouts() || now.Sub(s.started) >= 2*s.load.duration() {
		return now, false
	}
	planned = s.started.Add(time.Duration(float64(arrival) / s.load.Rate * float64(time.Second)))
	select {
	case <-time.After(planned.Sub(now)):
		return planned, true
	case <-ctx.Done():
		return now, false
	}
}

func (s *sale) soFar() Result {
	cancelled := s.cancelled.Load() // before the orders, so that each of these is among those
	return Result{Seconds: time.Since(s.started).Seconds(), Orders: s.orders.Load(), Checkouts: s.checkouts.Load(), Paid: s.paid.Load(), Cancelled: cancelled}
}

func (l Load) progress(phase Phase, r Result) Progress {
	p := Progress{
		Phase: phase, Done: 1, Seconds: r.Seconds, Checkouts: r.Checkouts, Orders: r.Orders,
		Units: (r.Orders - r.Cancelled) * int64(l.Lines), Stock: l.allStock(),
	}
	if phase == Finished {
		p.Result = &r
	} else if phase != Auditing {
		p.Done = min(1, max(r.Seconds/l.duration().Seconds(), float64(r.Checkouts)/float64(l.mostCheckouts())))
	}
	return p
}

func (s *sale) result(buyers []*buyer) Result {
	r := s.soFar()
	if s.load.Rate > 0 {
		r.Missed = s.load.mostCheckouts() - r.Checkouts
		r.Seconds = max(r.Seconds, float64(r.Checkouts)/s.load.Rate) // the last arrival has its interval too
	}
	if r.Checkouts > 0 {
		r.OrdersPerSecond, r.CheckoutsPerSecond = float64(r.Orders)/r.Seconds, float64(r.Checkouts)/r.Seconds
	}
	r.Refusals = map[string]int64{}
	var latencies []time.Duration
	for _, b := range buyers {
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
