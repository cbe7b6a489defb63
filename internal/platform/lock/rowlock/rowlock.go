// Package rowlock keeps locks as rows of a table, in MySQL, MariaDB or SQLite.
//
// A row has an owner and an expiry on the database's clock. Taking, renewing
// and releasing are each one conditional UPDATE that commits by itself, so no
// connection or transaction is kept while a lock is held or awaited. Rows stay
// when they are released, because contending INSERTs and DELETEs deadlock;
// [Backend.Purge] removes those that have gone out of use.
//
// Nothing can wake a waiter, so waiters poll with a read, and back off. The one
// that has waited longest reserves the next turn in the row, which keeps a
// holder that relocks at once from starving it.
//
// A dead holder's lock is taken over when it expires, and a dead waiter's
// reservation lapses within a second. A failover to a replica that lags can
// forget a lock, and its holder learns so at the next renewal.
package rowlock

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
)

const (
	// maxContenders is half of the store's pool for locks. The other half is
	// always there for holders, to renew and release.
	maxContenders = 4

	purgeAfter = time.Hour
)

// Backend is a [lock.Backend] with exclusive locks.
type Backend struct {
	db         *gorm.DB
	contenders *semaphore.Weighted // bounds the connections of those who hold nothing
}

// New returns a backend on the locks table of a migrated store.
func New(db *database.Pools) *Backend {
	return &Backend{db: db.Locks, contenders: semaphore.NewWeighted(maxContenders)}
}

// Lease implements [lock.Backend].
func (b *Backend) Lease(claim lock.Claim) (lock.Lease, error) {
	if claim.Shared {
		return nil, lock.ErrNoShared
	}
	return newLease(b, claim), nil
}

// Close does nothing: the store belongs to the caller.
func (b *Backend) Close() error { return nil }

// Purge deletes rows that no one has held or awaited for an hour.
func (b *Backend) Purge(ctx context.Context) error {
	const unused = "expires_at_ms < {now_ms} - ? AND next_until_ms < {now_ms}"
	return describe(database.DeleteAll[string](b.db.WithContext(ctx), "{locks}", "name", unused, purgeAfter.Milliseconds()))
}

func describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("lock table: %w", err)
}
