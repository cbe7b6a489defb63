package shop

import (
	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// maxSifted bounds the orders that one page looks at. No index serves every combination of filters, and one more
// would slow every order, so a page that has sifted this many stops short and says where to go on.
const maxSifted = 5000

// A walk is a way to the orders, o, along one index. The index is named, because the optimizer
// can choose one that reads every earlier page again.
type walk struct {
	index, joins   string
	key            []clause.Expr // what the index narrows, besides the time
	time, tieBreak string        // the columns that sort the list
	period         Period        // of that time
	rest           OrderFilter   // what has to be checked order by order
	few            bool          // it reaches so few orders that they can be sorted, and need no horizon
	until          *position     // the horizon: the last order that this page looks at
}

const thenOrders = " {then_join} {orders} o ON o.order_no = "

// walkFor picks the index that narrows the filter most.
func (s *Shop) walkFor(db *gorm.DB, f OrderFilter) (walk, error) {
	w := s.walkByTimePlaced(f)
	if !f.Closed.isSet() {
		return w, nil
	}
	if !w.few && f != (OrderFilter{Closed: f.Closed}) {
		horizon, err := w.horizon(db, nil)
		if err != nil {
			return w, err
		}
		if w.few = horizon == nil; w.few {
			w.joins += " {then_join} {closings} c ON c.order_no = o.order_no"
		}
	}
	if w.few {
		w.key = append(w.key, within(w.time, w.period))
	} else {
		w = walk{index: "{closings} c " + s.options.Database.UseIndex("closings_by_time"), joins: thenOrders + "c.order_no", rest: f}
	}
	w.time, w.tieBreak, w.period, w.rest.Closed = "c.closed_at_ms", "c.order_no", f.Closed, Period{}
	return w, nil
}

func (s *Shop) walkByTimePlaced(f OrderFilter) walk {
	w := walk{time: "o.created_at_ms", tieBreak: "o.order_no", period: f.Placed, rest: f}
	along := func(table, index string, key ...clause.Expr) {
		w.index, w.key, w.rest.Placed = table+" "+s.options.Database.UseIndex(index), key, Period{}
	}
	switch {
	case f.PaymentReference != "":
		along("{closings} c", "closings_by_reference", gorm.Expr("c.payment_reference = ?", f.PaymentReference))
		w.joins, w.few = thenOrders+"c.order_no", true
	case f.Buyer != "":
		along("{orders} o", "orders_by_buyer", gorm.Expr("o.buyer = ?", f.Buyer))
		w.rest.Buyer = ""
	case f.SKU != "" && f.Status != Pending: // pending orders do not pile up, as a SKU's do
		along("{order_items} i", "order_items_by_sku", gorm.Expr("i.sku = ?", f.SKU))
		w.joins, w.time, w.tieBreak, w.rest.SKU = thenOrders+"i.order_no", "i.created_at_ms", "i.order_no", ""
	case f.Status != "":
		along("{orders} o", "orders_by_status", gorm.Expr("o.status = ?", f.Status))
		w.rest.Status = ""
	default:
		along("{orders} o", "orders_by_time")
	}
	return w
}

func within(column string, period Period) clause.Expr {
	first, last := period.ends()
	return gorm.Expr(column+" BETWEEN ? AND ?", first, last)
}

// stretch is the part of the walk between a position and the horizon. It folds both into the period,
// since SQLite seeks by only one bound at each end of an index.
func (w *walk) stretch(db *gorm.DB, after *position) *gorm.DB {
	first, last := w.period.ends()
	if after != nil {
		last = min(last, after.Number)
		db = db.Where("("+w.time+" = ? AND "+w.tieBreak+" >= ?) IS FALSE", after.Number, after.Key)
	}
	if w.until != nil {
		first = max(first, w.until.Number)
		db = db.Where("("+w.time+" = ? AND "+w.tieBreak+" < ?) IS FALSE", w.until.Number, w.until.Key)
	}
	for _, condition := range w.key {
		db = db.Where(condition)
	}
	return db.Where(w.time+" BETWEEN ? AND ?", first, last).Order(w.time + " DESC, " + w.tieBreak + " DESC")
}

// horizon reads only the index. It returns nil if the walk ends sooner.
func (w *walk) horizon(db *gorm.DB, after *position) (*position, error) {
	var found []position
	err := w.stretch(from(db, w.index), after).Select(w.time + " AS number, " + w.tieBreak + " AS `key`").Offset(maxSifted - 1).Limit(1).Scan(&found).Error
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], err
}

func (w *walk) orders(db *gorm.DB, after *position) *gorm.DB {
	db = w.stretch(from(db, w.index+w.joins), after).Select("o.*")
	sift := func(applies bool, condition clause.Expr) {
		if applies {
			db = db.Where(condition)
		}
	}
	sift(w.rest.Status != "", gorm.Expr("o.status = ?", w.rest.Status))
	sift(w.rest.Buyer != "", gorm.Expr("o.buyer = ?", w.rest.Buyer))
	sift(w.rest.Placed.isSet(), within("o.created_at_ms", w.rest.Placed))
	// With the SKU in the WHERE, SQLite would read all that SKU's lines for each order.
	sift(w.rest.SKU != "", gorm.Expr("(SELECT SUM(l.sku = ?) FROM {order_items} l WHERE l.order_no = o.order_no) > 0", w.rest.SKU))
	return db
}
