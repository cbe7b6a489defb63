package store

import (
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
)

// Load reads a read set into its unit of work. It comes after the SKUs are read: whoever changes one of these
// rows also writes the SKU that it belongs to, so the guard on the SKU covers them.
func Load(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	for _, load := range []func(*gorm.DB, *shop.UnitOfWork, *shop.ReadSet) error{
		loadAnsweredTokens, loadStatuses, loadReferences, loadAllowances, loadCartLines, loadAdjustments, loadClock,
	} {
		if err := load(db, w, reads); err != nil {
			return err
		}
	}
	return nil
}

func loadAnsweredTokens(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	tokens, err := findAll[string](db.Table("{answers}").Select("token"), "token IN ?", reads.Tokens)
	for _, token := range tokens {
		w.AnsweredTokens[token] = true
	}
	return err
}

func loadStatuses(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	orders, err := findAll[shop.Order](db.Table("{orders}").Select("order_no, status"), "order_no IN ?", reads.Orders)
	for _, order := range orders {
		w.Statuses[order.No] = order.Status
	}
	return err
}

func loadReferences(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	used, err := findAll[string](db.Table("{closings}").Select("payment_reference"), "payment_reference IN ?", reads.References)
	for _, reference := range used {
		w.UsedReferences[reference] = true
	}
	return err
}

func loadAllowances(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	buyersIn := map[shop.AllowanceKey][]string{} // by window
	for _, key := range reads.Allowances {
		window := shop.AllowanceKey{SKU: key.SKU, Window: key.Window}
		buyersIn[window] = append(buyersIn[window], key.Buyer)
	}
	for window, buyers := range buyersIn {
		rows, err := findAll[allowanceRow](db, "buyer IN ? AND sku = ? AND window_ms = ?", buyers, window.SKU, window.Window)
		if err != nil {
			return err
		}
		for _, row := range rows {
			w.Allowances[shop.AllowanceKey{SKU: row.SKU, Window: row.Window, Buyer: row.Buyer}] = row.Used
		}
	}
	return nil
}

func loadCartLines(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	ids, err := findAll[int64](db.Table("{cart_lines}").Select("id"), "id IN ? AND NOT ordered", reads.CartLines)
	for _, id := range ids {
		w.LiveCartLines[id] = true
	}
	return err
}

func loadAdjustments(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	var skus, ids []string
	for _, key := range reads.Adjustments {
		skus, ids = append(skus, key.SKU), append(ids, key.ID)
	}
	rows, err := findAll[shop.Adjustment](db.Table("{adjustments}"), "sku IN ? AND id IN ?", slices.Compact(skus), slices.Compact(ids))
	for _, row := range rows {
		w.Adjustments[row.Key()] = row
	}
	return err
}

// loadClock asks the time again where it matters. The time that came with the SKUs is from before any
// wait for their locks, and there is none at all if no SKU was found.
func loadClock(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) (err error) {
	if reads.Clock || w.Now == 0 || len(reads.Allowances) > 0 {
		w.Now, err = database.Now(db)
	}
	return err
}
