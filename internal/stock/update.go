package stock

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/internal/store"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// ErrStale is the conflict that the condition on a SKU's row found.
var ErrStale = fmt.Errorf("stale stock: %w", store.ErrConflict)

// decisionLife bounds the gap between read and write, on the database's clock. A process that wakes from a
// freeze must not place an order in a window that has closed, or under a token that is long forgotten.
const decisionLife = 5 * time.Second

// Moves are the changes to the stock that one transaction makes.
type Moves struct {
	All    []shop.Move
	readAt millis.Time
}

const updateSKUs = `UPDATE {skus} {by_key}
SET available = available + ?, reserved = reserved + ?, sold = sold + ?, version = version + 1
WHERE sku IN ? AND {now_ms} < ? AND ?`

// updateIf moves the stock of all the SKUs in one statement, in key order, if the condition holds for each.
func (moves Moves) updateIf(tx *gorm.DB, condition clause.Expr) error {
	skus := make([]string, len(moves.All))
	for i, move := range moves.All {
		skus[i] = move.Read.ID
	}
	update := tx.Exec(updateSKUs,
		moves.each(func(m shop.Move) int64 { return m.Available }),
		moves.each(func(m shop.Move) int64 { return m.Reserved }),
		moves.each(func(m shop.Move) int64 { return m.Sold }),
		skus, moves.readAt.Add(decisionLife), condition)
	if update.Error == nil && update.RowsAffected != int64(len(skus)) {
		return ErrStale
	}
	return update.Error
}

// each is SQL for a number that depends on the row's SKU. With one SKU it is just the number.
func (moves Moves) each(number func(shop.Move) int64) clause.Expr {
	skusWith := map[int64][]string{}
	for _, move := range moves.All {
		n := number(move)
		skusWith[n] = append(skusWith[n], move.Read.ID)
	}
	numbers := slices.SortedFunc(maps.Keys(skusWith), func(a, b int64) int { return len(skusWith[b]) - len(skusWith[a]) })
	if len(numbers) == 1 {
		return gorm.Expr("?", numbers[0])
	}
	expr := gorm.Expr("CASE")
	for _, n := range numbers[1:] {
		expr.SQL += " WHEN sku IN ? THEN ?"
		expr.Vars = append(expr.Vars, skusWith[n], n)
	}
	return gorm.Expr(expr.SQL+" ELSE ? END", append(expr.Vars, numbers[0])...)
}
