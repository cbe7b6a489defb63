package store

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/platform/database"
)

// findAll returns the rows of a query whose first value is a list of keys. With no keys it sends nothing.
func findAll[Row, Key any](query *gorm.DB, where string, keys []Key, more ...any) ([]Row, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	return database.Scan[Row](query.Where(where, append([]any{keys}, more...)...))
}

// existing returns those of the keys that a table has, in one column, among the rows that meet a condition.
func existing[Key any](db *gorm.DB, table, column string, keys []Key, conditions ...string) (found []Key, err error) {
	if len(keys) > 0 {
		err = db.Table(table).Where(strings.Join(append([]string{column + " IN ?"}, conditions...), " AND "), keys).Pluck(column, &found).Error
	}
	return found, err
}

func insert[Row any](table *gorm.DB, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	return table.Create(&rows).Error
}

// overwrite sets some columns of many rows, which exist, in one statement.
func overwrite[Row any](table *gorm.DB, rows []Row, key []string, columns ...string) error {
	upsert := clause.OnConflict{DoUpdates: clause.AssignmentColumns(columns)}
	for _, name := range key {
		upsert.Columns = append(upsert.Columns, clause.Column{Name: name})
	}
	return insert(table.Clauses(upsert), rows)
}

func distinct[Key cmp.Ordered](keys []Key) []Key {
	slices.Sort(keys)
	return slices.Compact(keys)
}

// ErrConflict means that a row changed after a decision read it. Decide again.
var ErrConflict = errors.New("another writer came first")

// allMatched turns a short row count into [ErrConflict].
func allMatched(update *gorm.DB, rows int) error {
	if update.Error == nil && update.RowsAffected != int64(rows) {
		return ErrConflict
	}
	return update.Error
}

// from sets a query's tables as they are written, joins and index hints included.
func from(db *gorm.DB, tables string) *gorm.DB {
	return db.Select("*").Clauses(clause.From{Tables: []clause.Table{{Name: tables, Raw: true}}})
}
