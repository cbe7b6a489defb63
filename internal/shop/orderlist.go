package shop

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/store"
)

// OrderFilter narrows the list of orders. An empty field does not narrow it.
type OrderFilter struct {
	Status           Status
	Buyer, SKU       string
	PaymentReference string
	Placed, Closed   Period // closed is paid or cancelled
}

// Period runs from From up to, but not including, Before. Either end can be open.
type Period struct{ From, Before *store.Time }

func (p Period) isSet() bool { return p.From != nil || p.Before != nil }

// Orders lists orders, latest placed first, or latest closed first if the filter is on that time.
func (s *Shop) Orders(ctx context.Context, filter OrderFilter, paging Paging) (Page[Order], error) {
	if !slices.Contains([]Status{"", Pending, Paid, Cancelled}, filter.Status) {
		return Page[Order]{}, InvalidField("status", "be pending, paid or cancelled")
	}
	orders := list[Order]{
		name:       "orders",
		query:      func(db *gorm.DB, after *position) *gorm.DB { return s.orderQuery(db, filter, after) },
		complete:   complete,
		positionOf: func(o Order) position { return position{Number: int64(o.CreatedAt), Key: o.No} },
	}
	if filter.Closed.isSet() {
		orders.name = "closed-orders"
		orders.positionOf = func(o Order) position { return position{Number: int64(max(o.PaidAt, o.CancelledAt)), Key: o.No} }
	}
	return orders.page(ctx, s, paging)
}

// A walk is a way through the orders, o, along one index.
type walk struct {
	tables         string
	placed         string // the column for the time placed
	hasSKU         string // the condition that an order has a line of a SKU
	time, tieBreak string // the columns that sort it
}

// walkFor picks the index that narrows the filter most. Left to itself, the optimizer can choose
// one that reads every earlier page again.
func (s *Shop) walkFor(f OrderFilter) walk {
	use := s.options.Store.UseIndex
	const thenOrders = " {then_join} {orders} o ON o.order_no = "
	w := walk{
		placed: "o.created_at_ms", time: "o.created_at_ms", tieBreak: "o.order_no",
		hasSKU: "(SELECT COUNT(*) FROM {order_items} i {by_key} WHERE i.order_no = o.order_no AND i.sku = ?) > 0",
	}
	switch {
	case f.PaymentReference != "":
		w.tables = "{closings} c " + use("closings_by_reference") + thenOrders + "c.order_no"
	case f.Buyer != "" && f.Closed.isSet():
		w.tables = "{orders} o " + use("orders_by_buyer") + " {then_join} {closings} c ON c.order_no = o.order_no"
	case f.Closed.isSet():
		w.tables = "{closings} c " + use("closings_by_time") + thenOrders + "c.order_no"
	case f.Buyer != "":
		w.tables = "{orders} o " + use("orders_by_buyer")
	case f.SKU != "":
		w = walk{
			tables: "{order_items} i " + use("order_items_by_sku") + thenOrders + "i.order_no",
			placed: "i.created_at_ms", time: "i.created_at_ms", tieBreak: "i.order_no", hasSKU: "i.sku = ?",
		}
	case f.Status != "":
		w.tables = "{orders} o " + use("orders_by_status")
	default:
		w.tables = "{orders} o " + use("orders_by_time")
	}
	if f.Closed.isSet() {
		w.time, w.tieBreak = "c.closed_at_ms", "c.order_no"
	}
	return w
}

func (s *Shop) orderQuery(db *gorm.DB, f OrderFilter, after *position) *gorm.DB {
	w := s.walkFor(f)
	db = from(db, w.tables).Select("o.*").Order(w.time + " DESC, " + w.tieBreak + " DESC").
		Where("o.created_at_ms > 0") // a void row has no time placed
	narrow := func(applies bool, condition string, values ...any) {
		if applies {
			db = db.Where(condition, values...)
		}
	}
	narrow(f.Status != "", "o.status = ?", f.Status)
	narrow(f.Buyer != "", "o.buyer = ?", f.Buyer)
	narrow(f.SKU != "", w.hasSKU, f.SKU)
	narrow(f.PaymentReference != "", "c.payment_reference = ?", f.PaymentReference)
	narrow(f.Placed.From != nil, w.placed+" >= ?", f.Placed.From)
	narrow(f.Placed.Before != nil, w.placed+" < ?", f.Placed.Before)
	narrow(f.Closed.From != nil, "c.closed_at_ms >= ?", f.Closed.From)
	narrow(f.Closed.Before != nil, "c.closed_at_ms < ?", f.Closed.Before)
	if after != nil {
		db = db.Where(w.time+" <= ?", after.Number).Where(w.time+" < ? OR "+w.tieBreak+" < ?", after.Number, after.Key)
	}
	return db
}
