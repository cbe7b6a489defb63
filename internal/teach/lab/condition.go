package lab

import (
	"fmt"
	"slices"
	"strings"
)

// A condition is what a lesson's mistake breaks. It is checked after every step, on what the servers held.
type condition struct {
	rule  string
	check func(Run) (finding string, holds bool)
}

// notOversold counts units from the orders, since the stock row can balance while the shop is oversold.
func notOversold() condition {
	return condition{"units in orders ≤ units that the shop had", func(r Run) (string, bool) {
		had, row := r.Start.Stock[0], r.now().Stock[0]
		stocked, ordered := had.Available+had.Reserved+had.Sold, r.now().ordered(row.SKU)
		return fmt.Sprintf("%s in orders, of %d; the stock row says %d available and %d reserved",
			count(ordered, row.SKU), stocked, row.Available, row.Reserved), ordered <= stocked
	}}
}

// nobodyStuck follows each waiter to the holder of its lock, and on to whatever that one waits for.
func nobodyStuck() condition {
	return condition{"whoever waits for a lock waits for someone who can release it", func(r Run) (string, bool) {
		for _, first := range r.Actors {
			var chain []string
			for waiter := first.Name; len(chain) < len(r.Actors); {
				last := r.lastStepOf(waiter)
				held, found := r.now().lock(last.lock)
				if !last.Blocked || !found {
					break
				}
				chain = append(chain, fmt.Sprintf("%s waits for %s, which %s holds", waiter, held.Name, held.Holder))
				orders := "; " + count(r.now().orderCount(), "order") + " placed"
				if held.Holder == first.Name {
					return strings.Join(chain, ", and ") + orders, false
				}
				if r.lastStepOf(held.Holder).kind == crash && !held.Expires {
					return strings.Join(chain, ", and ") + ", dead and with no expiry" + orders, false
				}
				waiter = held.Holder
			}
		}
		return fmt.Sprintf("%s held; %s placed", count(len(r.now().Locks), "lock"), count(r.now().orderCount(), "order")), true
	}}
}

func (r Run) now() State {
	if len(r.Steps) == 0 {
		return r.Start
	}
	return r.Steps[len(r.Steps)-1].State
}

// before is the state that a step found.
func (r Run) before(step int) State {
	r.Steps = r.Steps[:step]
	return r.now()
}

func (r Run) lastStepOf(actor string) Step {
	for _, step := range slices.Backward(r.Steps) {
		if step.Actor == actor {
			return step
		}
	}
	return Step{}
}

func (r Run) countOf(s sign) (n int) {
	for _, step := range r.Steps {
		if s(step) {
			n++
		}
	}
	return n
}

// ordered counts the units in pending and paid orders.
func (state State) ordered(sku string) (units int64) {
	for _, line := range state.Orders {
		if line.SKU == sku && line.Status != "cancelled" {
			units += line.Quantity
		}
	}
	return units
}

func (state State) orderCount() int {
	return len(slices.CompactFunc(slices.Clone(state.Orders), func(a, b Order) bool { return a.No == b.No }))
}
