package bench

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lockstock/internal/shop"
	"lockstock/internal/stock"
)

// NoGuard names the contender that oversells. It exists only here: no setting of the service reaches it.
const NoGuard = "none"

// unguarded reads, decides, and writes the counts that it worked out, over whatever was written meanwhile.
type unguarded struct {
	db          *gorm.DB
	beforeWrite func(context.Context) // see [rendezvous]
}

// Guard borrows the plain read of [stock.Optimistic], and not its check of the version.
func (s unguarded) Guard(ctx context.Context, skus []string) (*stock.Guard, error) {
	guard, err := stock.Optimistic{DB: s.db}.Guard(ctx, skus)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(guard.SKUs, func(sku shop.SKU) bool { return sku.Available > 0 }) {
		s.beforeWrite(ctx)
	}
	guard.Update = overwrite
	return guard, nil
}

// overwrite stores no count below zero, or the table's CHECK would stop some of the harm.
func overwrite(tx *gorm.DB, moves stock.Moves) error {
	slices.SortFunc(moves.All, func(a, b shop.Move) int { return strings.Compare(a.Read.ID, b.Read.ID) })
	for _, m := range moves.All {
		err := tx.Exec("UPDATE {skus} SET available = ?, reserved = ?, sold = ? WHERE sku = ?",
			m.Read.Available+m.Available, max(m.Read.Reserved+m.Reserved, 0), m.Read.Sold+m.Sold, m.Read.ID).Error
		if err != nil {
			return err
		}
	}
	return nil
}
