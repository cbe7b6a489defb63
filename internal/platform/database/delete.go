package database

import "gorm.io/gorm"

// Delete deletes the rows of a table that have these primary keys and match, and touches no others.
// A plain DELETE may scan a small table, and then waits for every row that anyone holds.
// The condition must be on another column: MariaDB may still scan when it needs only the key.
func Delete[K int64 | string](db *gorm.DB, table, key string, keys []K, where string, args ...any) error {
	// MySQL takes an index hint only in the form of DELETE that names its target, which SQLite lacks.
	statement := "DELETE {doomed} FROM " + table + " AS doomed {by_key} WHERE " + key + " IN ? AND " + where
	return db.Exec(statement, append([]any{keys}, args...)...).Error
}

// DeleteAll deletes every row that matches, a thousand at a time so that it never holds many locks.
func DeleteAll[K int64 | string](db *gorm.DB, table, key, where string, args ...any) error {
	const page = 1000
	for {
		var keys []K
		if err := db.Table(table).Where(where, args...).Limit(page).Pluck(key, &keys).Error; err != nil || len(keys) == 0 {
			return err
		}
		if err := Delete(db, table, key, keys, where, args...); err != nil || len(keys) < page {
			return err
		}
	}
}
