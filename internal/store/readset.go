package store

import (
	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
)

// Load reads a read set into its unit of work. It comes after the SKUs are read: whoever changes one of these
// rows also writes the SKU that it belongs to, so the guard on the SKU covers them.
// The records of IDs come after what they change, or a repeat could be refused for what it did itself.
func Load(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	for _, load := range []func(*gorm.DB, *shop.UnitOfWork, *shop.ReadSet) error{
		loadAnsweredTokens, loadOrders, loadReferences, loadAllowances, recountUnpaid, loadCartLines, loadSharers,
		loadAdjustments, loadTransfers, loadAmendments, loadClock,
	} {
		if err := load(db, w, reads); err != nil {
			return err
		}
	}
	return nil
}

func loadAnsweredTokens(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	tokens, err := existing(db, "{answers}", "token", reads.Tokens)
	for _, token := range tokens {
		w.AnsweredTokens[token] = true
	}
	return err
}

// loadOrders reads only the status of an order that is as it was placed.
func loadOrders(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	rows, err := findAll[shop.Order](db.Table("{orders}").Select("order_no, status, revision"), "order_no IN ?", reads.Orders)
	if err != nil {
		return err
	}
	wanted := reads.WholeOrders
	for _, row := range rows {
		if w.Statuses[row.No] = row.Status; row.Revision > 0 {
			wanted = append(wanted, row.No)
		}
	}
	orders, err := Orders(db, wanted)
	for no, order := range orders {
		w.Orders[no], w.Statuses[no] = &order, order.Status
	}
	return err
}

func loadReferences(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	used, err := existing(db, "{closings}", "payment_reference", reads.References)
	for _, reference := range used {
		w.UsedReferences[reference] = true
	}
	return err
}

func loadCartLines(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	ids, err := existing(db, "{cart_lines}", "id", reads.CartLines, "NOT ordered")
	for _, id := range ids {
		w.LiveCartLines[id] = true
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
