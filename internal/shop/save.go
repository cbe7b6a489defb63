package shop

import (
	"errors"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/platform/database"
	"lockstock/internal/stock"
)

// errRowHeld is a wait for a row that is not a SKU's. It is one command's trouble, and no reason to stop the SKU.
var errRowHeld = errors.New("someone else holds a row")

// save writes all that a batch decided besides the stock counts, in the same transaction as those.
func (l *ledger) save(tx *gorm.DB) error {
	for _, write := range []func(*gorm.DB) error{l.saveTerms, l.saveOrders, l.saveClosings, l.saveAllowances, l.saveCartLines} {
		if err := write(tx); database.IsBlocked(err) {
			return errors.Join(errRowHeld, err)
		} else if err != nil {
			return err
		}
	}
	if err := insert(tx, l.adjusted); err != nil {
		return err
	}
	return l.outgoing.Save(tx, l.now)
}

func (l *ledger) saveTerms(tx *gorm.DB) error {
	var made []stock.SKU
	for _, a := range l.skus {
		if a.read == nil {
			made = append(made, a.SKU)
		} else if a.TermsVersion != a.read.TermsVersion {
			if err := tx.Select("name", "price", "on_sale", "flash", "terms_version").Updates(&a.SKU).Error; err != nil {
				return err
			}
		}
	}
	return insert(tx, made)
}

// saveOrders spells its rows out. Every order pays for them, and reflection is a good part of the price.
func (l *ledger) saveOrders(tx *gorm.DB) error {
	var orders, items database.Rows
	for _, o := range l.placed {
		orders.Add(o.No, o.Buyer, string(o.Status), o.Total, o.Receiver.Name, o.Receiver.Mobile, o.Receiver.Address, o.RequestHash, int64(o.CreatedAt), int64(o.ExpiresAt))
		for _, i := range o.Items {
			items.Add(i.OrderNo, i.Line, i.SKU, i.Name, i.Price, i.Quantity, i.Window, i.PerBuyer, int64(i.CreatedAt))
		}
	}
	err := orders.Insert(tx, "{orders} (order_no, buyer, status, total, receiver_name, receiver_mobile, receiver_address, request_hash, created_at_ms, expires_at_ms)")
	if err != nil {
		return err
	}
	return items.Insert(tx, "{order_items} (order_no, line, sku, name, price, quantity, window_ms, per_buyer, created_at_ms)")
}

func (l *ledger) saveClosings(tx *gorm.DB) error {
	becoming := map[Status][]string{}
	for _, c := range l.closed {
		becoming[c.status()] = append(becoming[c.status()], c.OrderNo)
	}
	for status, numbers := range becoming {
		// With the SKUs in hand, only an outsider can hold these rows, and must not keep the SKUs waiting.
		if err := database.LockNow(tx, "{orders}", "order_no", numbers); err != nil {
			return err
		}
		// The + keeps SQLite from walking every pending order.
		update := tx.Exec("UPDATE {orders} {by_key} SET status = ? WHERE order_no IN ? AND +status = 'pending'", status, numbers)
		if err := allMatched(update, len(numbers)); err != nil {
			return err
		}
	}
	return insert(tx, l.closed)
}

func (l *ledger) saveAllowances(tx *gorm.DB) error {
	if len(l.changedAllowances) == 0 {
		return nil
	}
	var rows []allowance
	for key := range l.changedAllowances {
		rows = append(rows, allowance{key, l.allowances[key]})
	}
	return insert(tx.Clauses(clause.OnConflict{UpdateAll: true}), rows)
}

func (l *ledger) saveCartLines(tx *gorm.DB) error {
	if len(l.orderedCartLines) == 0 {
		return nil
	}
	update := tx.Exec("UPDATE {cart_lines} {by_key} SET ordered = TRUE WHERE id IN ? AND NOT ordered", l.orderedCartLines)
	return allMatched(update, len(l.orderedCartLines))
}

func insert[Row any](tx *gorm.DB, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	return tx.Create(&rows).Error
}

// allMatched turns a short row count into a conflict: someone changed a row after the decision read it.
func allMatched(update *gorm.DB, rows int) error {
	if update.Error == nil && update.RowsAffected != int64(rows) {
		return stock.ErrConflict
	}
	return update.Error
}
