package stock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/metrics"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
)

// lockWait matches how long the database waits for a row.
const lockWait = time.Second

// Locked holds a distributed lock on each SKU from before the read until after COMMIT.
//
// A lease can run out under a holder that is paused, so inside the lock it is [Optimistic]:
// the version check is the fence. While the locks are healthy it rejects nothing.
type Locked struct {
	DB      *gorm.DB
	Locker  *lock.Locker
	Metrics *metrics.Metrics

	lockRows bool // see WithRowLocks
}

// ErrLockUnavailable means that the locks' server is out of reach or out of order.
var ErrLockUnavailable = errors.New("cannot take the lock")

// WithRowLocks returns a strategy that queues for the rows, and so cannot lose to other writers.
// It keeps the distributed locks of a strategy that has them: their holder may have paused the SKU.
func WithRowLocks(strategy Strategy, db *gorm.DB) Strategy {
	if locked, ok := strategy.(Locked); ok {
		locked.lockRows = true
		return locked
	}
	return Pessimistic{DB: db}
}

// Apply implements [Strategy].
func (s Locked) Apply(ctx context.Context, skus []string, decide Decide) error {
	names := make([]string, len(skus))
	for i, sku := range skus {
		names[i] = "sku:" + sku
	}
	asked := time.Now()
	held, err := s.Locker.LockWithin(ctx, lockWait, names...)
	s.Metrics.LockWaitSeconds.Observe(time.Since(asked).Seconds())
	if database.IsRejected(err) { // a lock row's error speaks for itself
		return err
	} else if err != nil {
		return fmt.Errorf("%w: %w", ErrLockUnavailable, err)
	}
	defer s.unlock(held)

	var inner Strategy = Optimistic{s.DB}
	if s.lockRows {
		inner = Pessimistic{s.DB}
	}
	err = inner.Apply(held.Context(), skus, decide)
	switch {
	case errors.Is(err, ErrStale):
		s.Metrics.FenceRejections.Inc()
	case err != nil && !errors.Is(err, database.ErrCommitUnknown) && errors.Is(context.Cause(held.Context()), lock.ErrLost):
		return ErrConflict // the loss cut the attempt short
	}
	return err
}

// unlock cannot undo a commit, so its failure is only counted. A lock left behind ends with its lease.
func (s Locked) unlock(held *lock.Held) {
	if errors.Is(held.Unlock(), lock.ErrLost) {
		s.Metrics.LocksLost.Inc()
	}
}
