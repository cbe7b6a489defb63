package stock

import (
	"maps"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/platform/database"
)

const updateSKUs = `UPDATE {skus} {by_key}
SET available = available + ?, reserved = reserved + ?, sold = sold + ?, version = version + 1
WHERE sku IN ? AND {now_ms} < ? AND ?`

// write moves the stock of all the SKUs in one statement, provided that guard holds for each, and saves the rest.
// The SKUs come first, in key order, so that writers of one SKU cannot deadlock over anything else.
func (d decision) write(tx *gorm.DB, guard clause.Expr) error {
	if len(d.Moves) > 0 {
		skus := make([]string, len(d.Moves))
		for i, move := range d.Moves {
			skus[i] = move.Read.ID
		}
		update := tx.Exec(updateSKUs,
			d.each(func(m Move) int64 { return m.Available }),
			d.each(func(m Move) int64 { return m.Reserved }),
			d.each(func(m Move) int64 { return m.Sold }),
			skus, d.readAt.Add(planLife), guard)
		if update.Error != nil {
			return update.Error
		}
		if update.RowsAffected != int64(len(skus)) {
			return ErrStale
		}
	}
	if d.Save == nil {
		return nil
	}
	return d.Save(tx)
}

// commit writes in a transaction of its own. A decision that only refuses needs none.
func (d decision) commit(db *gorm.DB, guard clause.Expr) error {
	if len(d.Moves) == 0 && d.Save == nil {
		return nil
	}
	return database.Transaction(db, func(tx *gorm.DB) error { return d.write(tx, guard) })
}

// each is SQL for a number that depends on the row's SKU. With one SKU it is just the number.
func (d decision) each(number func(Move) int64) clause.Expr {
	skusWith := map[int64][]string{}
	for _, move := range d.Moves {
		n := number(move)
		skusWith[n] = append(skusWith[n], move.Read.ID)
	}
	numbers := slices.SortedFunc(maps.Keys(skusWith), func(a, b int64) int { return len(skusWith[b]) - len(skusWith[a]) })
	switch len(numbers) {
	case 0:
		return gorm.Expr("NULL")
	case 1:
		return gorm.Expr("?", numbers[0])
	}
	expr := gorm.Expr("CASE")
	for _, n := range numbers[1:] {
		expr.SQL += " WHEN sku IN ? THEN ?"
		expr.Vars = append(expr.Vars, skusWith[n], n)
	}
	return gorm.Expr(expr.SQL+" ELSE ? END", append(expr.Vars, numbers[0])...)
}

func versionRead(m Move) int64 { return m.Read.Version }
