package store

import (
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
)

// Carts returns the lines of the buyers' carts, by buyer.
func Carts(db *gorm.DB, buyers []string) (map[string][]shop.CartLine, error) {
	query := from(db, "{cart_lines} l {then_join} {skus} s ON s.sku = l.sku").Select("l.id, l.buyer, l.sku, s.name, s.price, l.quantity, l.checked")
	lines, err := findAll[shop.CartLine](query.Order("l.buyer, l.sku"), "l.buyer IN ? AND NOT l.ordered", buyers)
	carts := map[string][]shop.CartLine{}
	for _, line := range lines {
		carts[line.Buyer] = append(carts[line.Buyer], line)
	}
	return carts, err
}

// JudgedCarts is [Carts] with each line saying whether it can be bought.
func JudgedCarts(db *gorm.DB, buyers []string) (map[string][]shop.CartLine, error) {
	carts, err := Carts(db, buyers)
	var lines []*shop.CartLine
	ids := map[string]bool{}
	for _, cart := range carts {
		for i := range cart {
			lines, ids[cart[i].SKU] = append(lines, &cart[i]), true
		}
	}
	if err != nil || lines == nil {
		return carts, err
	}
	skus, now, err := ScanSKUs(db.Raw("SELECT *, {now_ms} AS now_ms FROM {skus} WHERE sku IN ?", slices.Collect(maps.Keys(ids))))
	if err != nil {
		return nil, err
	}
	w := shop.NewUnitOfWork(skus, now)
	reads := w.NewReadSet()
	for _, line := range lines {
		line.Reads(reads)
	}
	if err := loadAllowances(db, w, reads); err != nil {
		return nil, err
	}
	for _, line := range lines {
		line.Judge(w)
	}
	return carts, nil
}

type cartRow struct {
	Buyer string `gorm:"primaryKey"`
}

// DeleteCartLine locks the buyer's cart until the transaction ends, and deletes the SKU's line.
func DeleteCartLine(tx *gorm.DB, buyer, sku string) error {
	if err := tx.Table("{carts}").Clauses(clause.OnConflict{DoNothing: true}).Create(&cartRow{buyer}).Error; err != nil {
		return err
	}
	return tx.Table("{cart_lines}").Where("buyer = ? AND sku = ?", buyer, sku).Delete(nil).Error
}

// InsertCartLine adds a line to a cart that is locked, unless the cart is full. It counts first, because an
// INSERT ... SELECT would lock the whole table's counter of IDs, and deadlock with other buyers.
func InsertCartLine(tx *gorm.DB, line shop.CartLine) (added bool, err error) {
	var others int
	err = tx.Raw("SELECT COUNT(*) FROM {cart_lines} WHERE buyer = ? AND NOT ordered", line.Buyer).Scan(&others).Error
	if err != nil || others >= shop.MaxLines {
		return false, err
	}
	err = tx.Exec("INSERT INTO {cart_lines} (buyer, sku, quantity, checked, ordered) VALUES (?, ?, ?, ?, FALSE)", line.Buyer, line.SKU, line.Quantity, line.Checked).Error
	return err == nil, err
}

// hideOrderedLines takes the lines out of their carts. Deleting them comes later.
func hideOrderedLines(tx *gorm.DB, w *shop.UnitOfWork) error {
	if len(w.OrderedCartLines) == 0 {
		return nil
	}
	update := tx.Exec("UPDATE {cart_lines} {by_key} SET ordered = TRUE WHERE id IN ? AND NOT ordered", w.OrderedCartLines)
	return allMatched(update, len(w.OrderedCartLines))
}

// DeleteOrderedLines deletes these lines, if they are hidden. One that the buyer has changed or added again has another ID.
func DeleteOrderedLines(db *gorm.DB, ids []int64) error {
	return database.Delete(db, "{cart_lines}", "id", ids, "ordered")
}

// DeleteAllOrderedLines deletes every hidden line.
func DeleteAllOrderedLines(db *gorm.DB) error {
	return database.DeleteAll[int64](db, "{cart_lines}", "id", "ordered = TRUE")
}
