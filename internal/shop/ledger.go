package shop

import (
	"gorm.io/gorm"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/millis"
	"lockstock/internal/stock"
)

// A ledger is the part of the shop that one batch works on, in memory. Each command sees what the
// earlier ones entered, so a batch decides exactly as its commands would one by one.
type ledger struct {
	now  millis.Time
	skus map[string]*account

	// What was read (facts.go), kept up to date.
	statuses       map[string]Status // by order number
	allowances     map[allowanceKey]int64
	usedReferences map[string]bool
	liveCartLines  map[int64]bool
	adjustments    map[adjustmentKey]Adjustment

	// What is to be written (save.go).
	placed            []Order
	closed            []closing
	adjusted          []Adjustment
	changedAllowances map[allowanceKey]bool
	orderedCartLines  []int64
	outgoing          outbox.Outgoing
}

// An account is a SKU as the batch has left it so far.
type account struct {
	stock.SKU
	read    *stock.SKU // nil if the batch made the SKU
	changed bool
	exact   bool // see stock.Move
}

func (a *account) move(available, reserved, sold int64) {
	a.Available += available
	a.Reserved += reserved
	a.Sold += sold
	a.changed = true
}

// decideAll is the middle of every strategy's read, decide, write.
func decideAll(db *gorm.DB, read stock.Reading, jobs []*job, checkNumbers bool) (stock.Plan, error) {
	l := &ledger{now: read.Now, skus: make(map[string]*account, len(read.SKUs)), changedAllowances: map[allowanceKey]bool{}}
	for id, sku := range read.SKUs {
		l.skus[id] = &account{SKU: sku, read: &sku}
	}
	q := questions{terms: map[string]stock.Terms{}}
	for id, sku := range read.SKUs {
		q.terms[id] = sku.Terms
	}
	for _, j := range jobs {
		j.command.ask(&q)
	}
	if checkNumbers {
		q.orders, q.references = append(q.orders, q.newOrders...), q.newReferences
	}
	if err := l.readFacts(db, q); err != nil {
		return stock.Plan{}, err
	}
	for _, j := range jobs {
		j.refusal = j.command.decide(l)
	}
	return l.plan(), nil
}

// plan is empty if every command was refused.
func (l *ledger) plan() stock.Plan {
	var plan stock.Plan
	for _, a := range l.skus {
		if !a.changed {
			continue
		}
		plan.Save = l.save
		if a.read != nil {
			plan.Moves = append(plan.Moves, stock.Move{
				Read: *a.read, Exact: a.exact,
				Available: a.Available - a.read.Available, Reserved: a.Reserved - a.read.Reserved, Sold: a.Sold - a.read.Sold,
			})
		}
	}
	return plan
}
