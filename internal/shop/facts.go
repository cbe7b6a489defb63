package shop

import (
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/stock"
)

// questions are what a batch must know besides its SKUs. A batch of plain orders has to ask none of them.
type questions struct {
	terms map[string]stock.Terms // as they will be at the turn of the command that is asking

	orders        []string
	newOrders     []string // presumed free, until the unique key says otherwise
	references    []string
	newReferences []string // likewise
	allowances    []allowanceKey
	cartLines     []int64
	adjustments   []adjustmentKey
	clock         bool
}

// readFacts comes after the SKUs are read. Whoever changes one of these facts also writes the SKU that it
// belongs to, so the guard on the SKU covers them.
func (l *ledger) readFacts(db *gorm.DB, q questions) error {
	for _, read := range []func(*gorm.DB, questions) error{l.readStatuses, l.readReferences, l.readAllowances, l.readCartLines, l.readAdjustments, l.readClock} {
		if err := read(db, q); err != nil {
			return err
		}
	}
	return nil
}

func (l *ledger) readStatuses(db *gorm.DB, q questions) error {
	orders, err := selectFor[Order](db, "SELECT order_no, status FROM {orders} WHERE order_no IN ?", q.orders)
	l.statuses = make(map[string]Status, len(q.orders)+len(q.newOrders))
	for _, order := range orders {
		l.statuses[order.No] = order.Status
	}
	return err
}

func (l *ledger) readReferences(db *gorm.DB, q questions) error {
	used, err := selectFor[string](db, "SELECT payment_reference FROM {closings} WHERE payment_reference IN ?", q.references)
	l.usedReferences = make(map[string]bool, len(q.newReferences))
	for _, reference := range used {
		l.usedReferences[reference] = true
	}
	return err
}

func (l *ledger) readAllowances(db *gorm.DB, q questions) error {
	buyersIn := map[allowanceKey][]string{} // by window
	for _, key := range q.allowances {
		window := allowanceKey{SKU: key.SKU, Window: key.Window}
		buyersIn[window] = append(buyersIn[window], key.Buyer)
	}
	l.allowances = map[allowanceKey]int64{}
	for window, buyers := range buyersIn {
		rows, err := selectFor[allowance](db, "SELECT * FROM {allowances} WHERE buyer IN ? AND sku = ? AND window_ms = ?", buyers, window.SKU, window.Window)
		if err != nil {
			return err
		}
		for _, row := range rows {
			l.allowances[row.Key] = row.Used
		}
	}
	return nil
}

func (l *ledger) readCartLines(db *gorm.DB, q questions) error {
	ids, err := selectFor[int64](db, "SELECT id FROM {cart_lines} WHERE id IN ? AND NOT ordered", q.cartLines)
	l.liveCartLines = make(map[int64]bool, len(ids))
	for _, id := range ids {
		l.liveCartLines[id] = true
	}
	return err
}

func (l *ledger) readAdjustments(db *gorm.DB, q questions) error {
	var skus, ids []string
	for _, key := range q.adjustments {
		skus, ids = append(skus, key.sku), append(ids, key.id)
	}
	rows, err := selectFor[Adjustment](db, "SELECT * FROM {adjustments} WHERE sku IN ? AND id IN ?", slices.Compact(skus), slices.Compact(ids))
	l.adjustments = indexBy(rows, Adjustment.key)
	return err
}

// readClock asks the time again where it matters. The time that came with the SKUs is from before any
// wait for their locks, and there is none at all if no SKU was found.
func (l *ledger) readClock(db *gorm.DB, q questions) (err error) {
	if q.clock || len(q.allowances) > 0 {
		l.now, err = database.Now(db)
	}
	return err
}
