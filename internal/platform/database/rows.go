package database

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// statementRows keeps an INSERT within the 32,766 values that SQLite takes.
const statementRows = 1000

// Rows are the values of a multi-row INSERT.
type Rows struct {
	Expected   int    // how many rows to make room for
	OnConflict string // see [Upsert]

	values  []any
	columns int
}

// Add adds a row.
func (r *Rows) Add(values ...any) {
	if r.values == nil {
		r.values, r.columns = make([]any, 0, r.Expected*len(values)), len(values)
	}
	r.values = append(r.values, values...)
}

// Upsert ends an INSERT, so that a row whose key is taken replaces one column of the row that has it.
func Upsert(db *gorm.DB, column string) string {
	if db.Name() == "sqlite" {
		return " ON CONFLICT DO UPDATE SET " + column + " = excluded." + column
	}
	return " ON DUPLICATE KEY UPDATE " + column + " = VALUES(" + column + ")"
}

// Insert stores the rows. The target is a table with its columns.
func (r *Rows) Insert(tx *gorm.DB, target string) error {
	if len(r.values) == 0 {
		return nil
	}
	row := ", (?" + strings.Repeat(", ?", r.columns-1) + ")"
	for values := range slices.Chunk(r.values, r.columns*statementRows) {
		statement := "INSERT INTO " + target + " VALUES" + strings.Repeat(row, len(values)/r.columns)[1:] + r.OnConflict
		// The statement is ready, and GORM would only build it again.
		if _, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, statement, values...); err != nil {
			return err
		}
	}
	return nil
}
