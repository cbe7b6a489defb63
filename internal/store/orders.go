package store

import (
	"cmp"
	"fmt"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

// InsertOrders stores new orders and their items. It lists the values by hand, because GORM's reflection
// takes a large part of an order's time.
func InsertOrders(tx *gorm.DB, placed []shop.Order) error {
	orders, items := database.Rows{Expected: len(placed)}, database.Rows{Expected: len(placed)}
	for _, o := range placed {
		var metadata *string
		if o.Metadata != "" {
			metadata = new(string(o.Metadata))
		}
		orders.Add(o.No, o.Buyer, string(o.Status), o.Total, o.Receiver.Name, o.Receiver.Mobile, o.Receiver.Address, metadata, o.RequestHash, o.LastLine, int64(o.CreatedAt), int64(o.ExpiresAt))
		for _, i := range o.Items {
			items.Add(i.OrderNo, i.Line, i.SKU, i.Name, i.Price, i.Quantity, i.StockSKU, i.Window, i.PerBuyer, i.UnpaidLimit, int64(i.CreatedAt))
		}
	}
	err := orders.Insert(tx, "{orders} (order_no, buyer, status, total, receiver_name, receiver_mobile, receiver_address, metadata, request_hash, last_line, created_at_ms, expires_at_ms)")
	if err == nil {
		err = items.Insert(tx, "{order_items} (order_no, line, sku, name, price, quantity, stock_sku, window_ms, per_buyer, unpaid_limit, created_at_ms)")
	}
	return markHeld(err)
}

// Orders returns those of the orders that exist, by number. One that is not whole is an error, since money rests on it.
func Orders(db *gorm.DB, numbers []string) (map[string]shop.Order, error) {
	rows, err := findAll[shop.Order](db.Table("{orders}"), "order_no IN ?", numbers)
	if err == nil {
		err = complete(db, rows)
	}
	orders := make(map[string]shop.Order, len(rows))
	for _, order := range rows {
		orders[order.No] = order
		if isClosed := order.PaidAt != 0 || order.CancelledAt != 0; int64(len(order.Items)) != order.LastLine+1 || isClosed != (order.Status != shop.Pending) {
			err = cmp.Or(err, fmt.Errorf("order %s is damaged: rows of its items or its closing are missing", order.No))
		}
		if order.Metadata.IsDamaged() {
			err = cmp.Or(err, fmt.Errorf("order %s is damaged: its metadata is not JSON", order.No))
		}
	}
	return orders, err
}

// complete gives orders their items and closings.
func complete(db *gorm.DB, orders []shop.Order) error {
	var all, closed []string
	byNo := make(map[string]*shop.Order, len(orders))
	for i, order := range orders {
		byNo[order.No], all = &orders[i], append(all, order.No)
		if order.Status != shop.Pending {
			closed = append(closed, order.No)
		}
	}
	items, err := findAll[shop.Item](db.Table("{order_items}").Order("order_no, line"), "order_no IN ?", all)
	if err != nil {
		return err
	}
	for _, item := range items {
		byNo[item.OrderNo].Items = append(byNo[item.OrderNo].Items, item)
	}
	closings, err := findAll[shop.Closing](db.Table("{closings}"), "order_no IN ?", closed)
	for _, c := range closings {
		byNo[c.OrderNo].Close(c)
	}
	return err
}

// saveClosings moves orders out of pending, and only out of pending. The revision tells that the deadline has not moved.
func saveClosings(tx *gorm.DB, w *shop.UnitOfWork) error {
	type change struct {
		status   shop.Status
		revision int64
	}
	changes := map[change][]string{}
	for _, c := range w.Closed {
		to := change{status: c.Status()}
		if revised := w.Orders[c.OrderNo]; revised != nil {
			to.revision = revised.Revision
		}
		changes[to] = append(changes[to], c.OrderNo)
	}
	for to, numbers := range changes {
		// With the SKUs guarded, only an outsider can hold these rows, and must not keep the SKUs waiting.
		if err := database.LockNow(tx, "{orders}", "order_no", numbers); err != nil {
			return err
		}
		// The + keeps SQLite from scanning every pending order.
		update := tx.Exec("UPDATE {orders} {by_key} SET status = ? WHERE order_no IN ? AND +status = 'pending' AND revision = ?", to.status, numbers, to.revision)
		if err := allMatched(update, len(numbers)); err != nil {
			return err
		}
	}
	rows := database.Rows{Expected: len(w.Closed)}
	for _, c := range w.Closed {
		rows.Add(c.OrderNo, int64(c.At), c.PaymentReference, string(c.CancelReason), c.ReferenceScope)
	}
	return rows.Insert(tx, "{closings} (order_no, closed_at_ms, payment_reference, cancel_reason, reference_scope)")
}

// Overdue returns the numbers and deadlines of pending orders that are due, in the order of both, after a given one.
func Overdue(db *gorm.DB, now millis.Time, after shop.Order, limit int) (orders []shop.Order, err error) {
	err = from(db, "{orders} "+database.UseIndex(db, "orders_by_deadline")).Select("order_no, expires_at_ms").
		Where("status = 'pending' AND expires_at_ms BETWEEN ? AND ?", after.ExpiresAt, now).
		Where("(expires_at_ms > ? OR order_no > ?)", after.ExpiresAt, after.No).
		Order("expires_at_ms, order_no").Limit(limit).Scan(&orders).Error
	return orders, err
}
