package shop

import (
	"cmp"
	"context"
	"math"
	"slices"

	"lockstock/internal/platform/millis"

	"gorm.io/gorm"
)

// OrderFilter narrows the list of orders. An empty field does not narrow it.
type OrderFilter struct {
	Status           Status
	Buyer, SKU       string
	PaymentReference string
	Placed, Closed   Period // closed is paid or cancelled
}

// Period runs from From up to, but not including, Before. Either end can be open.
type Period struct{ From, Before *millis.Time }

func (p Period) isSet() bool { return p != Period{} }

// ends returns the first and last millisecond. The first is never 0, which is a void row's time placed.
func (p Period) ends() (first, last int64) {
	first, last = 1, math.MaxInt64
	if p.From != nil {
		first = max(first, int64(*p.From))
	}
	if p.Before != nil {
		last = int64(*p.Before) - 1
	}
	return first, last
}

func (f OrderFilter) check() error {
	if !slices.Contains([]Status{"", Pending, Paid, Cancelled}, f.Status) {
		return InvalidField("status", "be pending, paid or cancelled")
	}
	ifGiven := func(check func(field, id string) error, field, id string) error {
		if id == "" {
			return nil
		}
		return check(field, id)
	}
	return cmp.Or(ifGiven(checkID, "buyer", f.Buyer), ifGiven(checkID, "sku", f.SKU), ifGiven(checkReference, "payment_reference", f.PaymentReference))
}

// Orders lists orders, latest placed first, or latest closed first if the filter is on that time.
// Under several filters a page can be short, or empty, and not be the last.
func (s *Shop) Orders(ctx context.Context, filter OrderFilter, paging Paging) (Page[Order], error) {
	if err := filter.check(); err != nil {
		return Page[Order]{}, err
	}
	w := new(walk) // chosen when the page is read
	orders := list[Order]{
		name: "orders",
		horizon: func(db *gorm.DB, after *position) (_ *position, err error) {
			if *w, err = s.walkFor(db, filter); err == nil && !w.few && w.rest != (OrderFilter{}) {
				w.until, err = w.horizon(db, after)
			}
			return w.until, err
		},
		query:      w.orders,
		complete:   complete,
		positionOf: func(o Order) position { return position{Number: int64(o.CreatedAt), Key: o.No} },
	}
	if filter.Closed.isSet() {
		orders.name = "closed-orders"
		orders.positionOf = func(o Order) position { return position{Number: int64(max(o.PaidAt, o.CancelledAt)), Key: o.No} }
	}
	return orders.page(ctx, s, paging)
}
