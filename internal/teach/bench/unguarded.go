package bench

import (
	"context"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lockstock/internal/stock"
)

// NoGuard names the contender that oversells. It exists only here: no setting of the service reaches it.
const NoGuard = "none"

// unguarded reads, decides, and writes the counts that it worked out, over whatever was written meanwhile.
type unguarded struct {
	db          *gorm.DB
	beforeWrite func(context.Context) // see [rendezvous]
}

// Apply borrows the plain read of [stock.Optimistic], but shows it no move, so no version is checked.
func (s unguarded) Apply(ctx context.Context, skus []string, decide stock.Decide) error {
	return stock.Optimistic{DB: s.db}.Apply(ctx, skus, func(db *gorm.DB, read stock.Reading) (stock.Plan, error) {
		plan, err := decide(db, read)
		if len(plan.Moves) == 0 {
			return plan, err
		}
		s.beforeWrite(ctx)
		return stock.Plan{Save: func(tx *gorm.DB) error { return overwrite(tx, plan) }}, err
	})
}

// overwrite stores no count below zero, or the table's CHECK would stop some of the harm.
func overwrite(tx *gorm.DB, plan stock.Plan) error {
	slices.SortFunc(plan.Moves, func(a, b stock.Move) int { return strings.Compare(a.Read.ID, b.Read.ID) })
	for _, m := range plan.Moves {
		err := tx.Exec("UPDATE {skus} SET available = ?, reserved = ?, sold = ? WHERE sku = ?",
			m.Read.Available+m.Available, max(m.Read.Reserved+m.Reserved, 0), m.Read.Sold+m.Sold, m.Read.ID).Error
		if err != nil {
			return err
		}
	}
	return plan.Save(tx)
}
