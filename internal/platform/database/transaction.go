package database

import (
	"context"
	"fmt"

	"gorm.io/gorm"
)

// Transaction commits what work wrote, or rolls it back if work fails.
// After any error but [ErrCommitUnknown], nothing was stored.
func Transaction(db *gorm.DB, work func(tx *gorm.DB) error) error {
	tx := db.Begin()
	if tx.Error != nil {
		return tx.Error
	}
	committing := false
	defer func() {
		if !committing {
			tx.Rollback()
		}
	}()
	if err := work(tx); err != nil {
		return err
	}
	committing = true
	return Commit(tx)
}

// Commit returns [ErrCommitUnknown] for any failure, unless the transaction's context had already ended.
func Commit(tx *gorm.DB) error {
	if err := tx.Statement.Context.Err(); err != nil {
		tx.Rollback()
		return err
	}
	if err := tx.Commit().Error; err != nil {
		return fmt.Errorf("%w: %w", ErrCommitUnknown, err)
	}
	return nil
}

// Snapshot lets read see the whole database as of one moment, and blocks no writer.
func (s *Pools) Snapshot(ctx context.Context, read func(tx *gorm.DB) error) error {
	return s.DB.WithContext(ctx).Transaction(read, &s.dialect.snapshot)
}

// LockNow locks rows by their primary keys, or fails at once with an error that [IsBlocked].
func LockNow(tx *gorm.DB, table, key string, keys []string) error {
	if tx.Name() == "sqlite" {
		return nil // the transaction holds the whole database
	}
	return tx.Exec("SELECT COUNT(*) FROM "+table+" {by_key} WHERE "+key+" IN ? FOR UPDATE NOWAIT", keys).Error
}
