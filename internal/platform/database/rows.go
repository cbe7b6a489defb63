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
	values  []any
	columns int
}

// Add adds a row.
func (r *Rows) Add(values ...any) { r.values, r.columns = append(r.values, values...), len(values) }

// Insert stores the rows. The target is a table with its columns.
func (r *Rows) Insert(tx *gorm.DB, target string) error {
	if len(r.values) == 0 {
		return nil
	}
	row := ", (?" + strings.Repeat(", ?", r.columns-1) + ")"
	for values := range slices.Chunk(r.values, r.columns*statementRows) {
		statement := "INSERT INTO " + target + " VALUES" + strings.Repeat(row, len(values)/r.columns)[1:]
		// The statement is ready, and GORM would only build it again.
		if _, err := tx.Statement.ConnPool.ExecContext(tx.Statement.Context, statement, values...); err != nil {
			return err
		}
	}
	return nil
}
