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
	"lockstock/internal/platform/rediserr"
	"lockstock/internal/store"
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

// Guard implements [Strategy].
func (s Locked) Guard(ctx context.Context, skus []string) (*Guard, error) {
	held, err := s.lock(ctx, skus)
	if err != nil {
		return nil, err
	}
	var inside Strategy = Optimistic{s.DB}
	if s.lockRows {
		inside = Pessimistic{s.DB}
	}
	guard, err := inside.Guard(held.Context(), skus)
	if err != nil {
		return nil, s.unlock(held, err)
	}
	guard.unlock = func(err error) error { return s.unlock(held, err) } // after COMMIT
	return guard, nil
}

func (s Locked) lock(ctx context.Context, skus []string) (*lock.Held, error) {
	names := make([]string, len(skus))
	for i, sku := range skus {
		names[i] = "sku:" + sku
	}
	asked := time.Now()
	held, err := s.Locker.LockWithin(ctx, lockWait, names...)
	s.Metrics.LockWaitSeconds.Observe(time.Since(asked).Seconds())
	if err != nil && !database.IsRejected(err) && !rediserr.IsFault(err) { // those errors speak for themselves
		return nil, fmt.Errorf("%w: %w", ErrLockUnavailable, err)
	}
	return held, err
}

// unlock takes the attempt's error. Its own failure cannot undo a commit, so that is only counted:
// a lock left behind ends with its lease.
func (s Locked) unlock(held *lock.Held, err error) error {
	switch {
	case errors.Is(err, ErrStale):
		s.Metrics.FenceRejections.Inc()
	case err != nil && !errors.Is(err, database.ErrCommitUnknown) && errors.Is(context.Cause(held.Context()), lock.ErrLost):
		err = store.ErrConflict // the loss cut the attempt short
	}
	if errors.Is(held.Unlock(), lock.ErrLost) {
		s.Metrics.LocksLost.Inc()
	}
	return err
}
