package store

import (
	"maps"
	"slices"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

type allowanceRow struct {
	SKU    string      `gorm:"primaryKey"`
	Window millis.Time `gorm:"primaryKey;column:window_ms;autoIncrement:false"`
	Buyer  string      `gorm:"primaryKey"`
	Used   int64
}

func (allowanceRow) TableName() string { return "{allowances}" }

func saveAllowances(tx *gorm.DB, w *shop.UnitOfWork) error {
	isNew := func(id string) bool { return w.SKUs[id] == nil || w.SKUs[id].Read == nil }
	if recounted := slices.DeleteFunc(slices.Collect(maps.Keys(w.Recounted)), isNew); len(recounted) > 0 { // an earlier limit left rows behind
		if err := tx.Where("sku IN ? AND window_ms = ?", recounted, shop.Unpaid).Delete(&allowanceRow{}).Error; err != nil {
			return err
		}
	}
	rows := database.Rows{Expected: len(w.ChangedAllowances), OnConflict: database.Upsert(tx, "used")}
	for key := range w.ChangedAllowances {
		rows.Add(key.SKU, int64(key.Window), key.Buyer, w.Allowances[key])
	}
	return rows.Insert(tx, "{allowances} (sku, window_ms, buyer, used)")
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

// recountUnpaid adds up each buyer's pending units of the SKUs that get an unpaid_limit.
func recountUnpaid(db *gorm.DB, w *shop.UnitOfWork, reads *shop.ReadSet) error {
	var held []string
	for _, id := range reads.Recounts {
		if w.Recounted[id] = true; w.SKUs[id] != nil && w.SKUs[id].Reserved > 0 {
			held = append(held, id)
		}
	}
	lines := from(db, "{order_items} i "+database.UseIndex(db, "order_items_by_sku")+thenOrders+"i.order_no").
		Select("i.sku, o.buyer, SUM(i.quantity) AS used").Group("i.sku, o.buyer").
		Where("i.created_at_ms >= (SELECT MIN(created_at_ms) FROM {orders} WHERE status = 'pending')")
	rows, err := findAll[allowanceRow](lines, "i.sku IN ? AND +o.status = 'pending'", held)
	for _, row := range rows {
		key := shop.AllowanceKey{SKU: row.SKU, Window: shop.Unpaid, Buyer: row.Buyer}
		w.Allowances[key], w.ChangedAllowances[key] = row.Used, true
	}
	return err
}
