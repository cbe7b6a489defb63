package bench

import (
	"context"
	"net/url"
	"strconv"
	"sync"

	"lockstock/internal/audit"
	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/teach/violation"
	"lockstock/internal/teach/words"
)

const maxProblems = 20

// eachOrder goes through the stored orders of one buyer. The filter is more of the query, or empty.
func (c *client) eachOrder(ctx context.Context, jwt, filter string, do func(storedOrder)) error {
	for cursor := ""; ; {
		p, err := decode[page[storedOrder]](c.mustSucceed(ctx, get("/v1/orders?limit=200"+filter+cursor, jwt)))
		for _, order := range p.Items {
			do(order)
		}
		if err != nil || p.Next == "" {
			return err
		}
		cursor = "&cursor=" + url.QueryEscape(p.Next)
	}
}

// A tally compares the stored orders with what the buyers were told, and with the stock.
// Units are counted from the orders, since a SKU's own counts can balance while it is oversold.
type tally struct {
	mu         sync.Mutex
	verdict    Verdict
	held, paid map[string]int64 // units by SKU

	acknowledged, matched, unacknowledged, overLimit int64
}

func (c *crowd) tally(ctx context.Context) (*tally, error) {
	t := &tally{held: map[string]int64{}, paid: map[string]int64{}, verdict: Verdict{OK: true, Stock: c.load.Stock * int64(len(c.skus)), Problems: []words.Text{}}}
	if err := c.forEach(ctx, c.accounts, func(ctx context.Context, over *client, a *account) error {
		return t.count(ctx, over, a, c.load.limit())
	}); err != nil {
		return nil, err
	}
	for _, a := range c.accounts {
		for _, told := range a.acknowledged {
			if told != unanswered {
				t.acknowledged++
			}
		}
	}
	for _, sku := range c.skus {
		t.verdict.Units += t.held[sku]
		t.verdict.Oversold += max(t.held[sku]-c.load.Stock, 0)
	}
	t.want(t.verdict.Oversold == 0, words.Say("bench.oversold", words.With{"Excess": t.verdict.Oversold, "Units": t.verdict.Units, "Stock": t.verdict.Stock}))
	t.want(t.matched == t.acknowledged, words.Say("bench.not-stored", words.With{"Acknowledged": t.acknowledged, "Stored": t.matched}))
	t.want(t.unacknowledged == 0, words.Say("bench.not-acknowledged", words.With{"Count": t.unacknowledged}))
	t.want(t.overLimit == 0, words.Say("bench.over-limit", words.With{"Count": t.overLimit}))
	return t, nil
}

func (t *tally) count(ctx context.Context, over *client, a *account, limit int64) error {
	for _, jwt := range a.jwts {
		own := map[string]int64{}
		err := over.eachOrder(ctx, jwt, "", func(order storedOrder) {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.verdict.Orders++
			switch told, known := a.acknowledged[order.No]; {
			case !known:
				t.unacknowledged++
			case told == order.Status, told == shop.Pending && order.Status == shop.Cancelled: // it may have timed out
				t.matched++
			}
			if order.Status == shop.Cancelled {
				return
			}
			for _, line := range order.Items {
				t.held[line.SKU] += line.Quantity
				if order.Status == shop.Paid {
					t.paid[line.SKU] += line.Quantity
				}
				if own[line.SKU] += line.Quantity; limit > 0 && own[line.SKU] > limit {
					t.overLimit++
				}
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *tally) want(holds bool, problem words.Text) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !holds && len(t.verdict.Problems) < maxProblems {
		t.verdict.OK, t.verdict.Problems = false, append(t.verdict.Problems, problem)
	}
}

// audit adds the findings of the whole audit.
func (t *tally) audit(ctx context.Context, source database.Options) error {
	report, err := audit.Run(ctx, source, audit.DefaultGrace)
	for _, v := range report.Violations {
		meaning, detail := violation.Describe(v)
		t.want(false, words.Say("bench.violation", words.With{"Invariant": v.Invariant, "Meaning": meaning, "Subject": strconv.Quote(v.Subject), "Detail": detail}))
	}
	t.verdict.Through = "database"
	return err
}

// balance replaces the audit where the database cannot be reached. No order may be pending any more:
// one that timed out meanwhile would move the counts.
func (t *tally) balance(ctx context.Context, c *crowd) error {
	t.verdict.Through = "api"
	return c.forEach(ctx, c.skus, func(ctx context.Context, over *client, sku string) error {
		got, err := decode[counts](over.mustSucceed(ctx, get("/v1/skus/"+sku, c.admin)))
		paid := t.paid[sku]
		t.want(got.Available == c.load.Stock-paid && got.Reserved == 0 && got.Sold == paid, words.Say("bench.unbalanced", words.With{
			"SKU": strconv.Quote(sku), "Available": got.Available, "Reserved": got.Reserved, "Sold": got.Sold, "Left": c.load.Stock - paid, "Paid": paid,
		}))
		return err
	})
}
