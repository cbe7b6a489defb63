package store

import "gorm.io/gorm"

// DeleteAll deletes the rows of a table that match, a thousand at a time so that it never holds many locks.
// K is the type of the table's primary key.
func DeleteAll[K int64 | string](db *gorm.DB, table, key, where string, args ...any) error {
	const page = 1000
	for {
		var keys []K
		if err := db.Table(table).Where(where, args...).Limit(page).Pluck(key, &keys).Error; err != nil || len(keys) == 0 {
			return err
		}
		if err := db.Exec("DELETE FROM "+table+" WHERE "+key+" IN ?", keys).Error; err != nil || len(keys) < page {
			return err
		}
	}
}
