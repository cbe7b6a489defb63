package lessons

import (
	"fmt"
	"strings"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

// notOversold counts units from the orders, since the stock row can balance while the shop is oversold.
func notOversold() lab.Condition {
	return lab.Condition{Rule: "units in orders ≤ units that the shop had", Check: func(r lab.Run) (string, bool) {
		had, row := r.Start.Stock[0], r.Now().Stock[0]
		stocked, ordered := had.Available+had.Reserved+had.Sold, r.Now().Ordered(row.SKU)
		return fmt.Sprintf("%s in orders, of %d; the stock row says %d available and %d reserved",
			plural.Count(ordered, row.SKU), stocked, row.Available, row.Reserved), ordered <= stocked
	}}
}

// nobodyStuck follows each waiter to the holder of its lock, and on to whatever that one waits for.
func nobodyStuck() lab.Condition {
	return lab.Condition{Rule: "whoever waits for a lock waits for someone who can release it", Check: func(r lab.Run) (string, bool) {
		for _, first := range r.Actors {
			var chain []string
			for waiter := first.Name; len(chain) < len(r.Actors); {
				last := r.LastStepOf(waiter)
				held, found := r.Now().Lock(last.Lock)
				if !last.Blocked || !found {
					break
				}
				chain = append(chain, fmt.Sprintf("%s waits for %s, which %s holds", waiter, held.Name, held.Holder))
				orders := "; " + plural.Count(r.Now().OrderCount(), "order") + " placed"
				if held.Holder == first.Name {
					return strings.Join(chain, ", and ") + orders, false
				}
				if r.LastStepOf(held.Holder).Kind == tap.Crash && !held.Expires {
					return strings.Join(chain, ", and ") + ", dead and with no expiry" + orders, false
				}
				waiter = held.Holder
			}
		}
		return fmt.Sprintf("%s held; %s placed", plural.Count(len(r.Now().Locks), "lock"), plural.Count(r.Now().OrderCount(), "order")), true
	}}
}

func countOf(r lab.Run, s lab.Sign) (n int) {
	for _, step := range r.Steps {
		if s(step) {
			n++
		}
	}
	return n
}
