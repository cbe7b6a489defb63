package stock

import (
	"context"
	"errors"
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
	if err != nil {
		return err
	}
	defer s.unlock(held)

	err = Optimistic{s.DB}.Apply(held.Context(), skus, decide)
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
