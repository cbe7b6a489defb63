// Package stock changes the stock of SKUs without ever selling a unit twice.
//
// Every change is read, decide, write. A [Strategy] is one way to guard the gap between the read and the
// write. Whichever is used, a change commits whole, and only if what it relied on is still true; otherwise
// nothing is stored. Every write raises the row's version, so different strategies are safe side by side.
package stock

import (
	"context"

	"gorm.io/gorm"
)

// Strategy reads SKUs, and guards them until they are written.
type Strategy interface {
	Guard(ctx context.Context, skus []string) (*Guard, error)
}

// WithRowLocks returns a strategy that queues for the rows, and so cannot lose to other writers.
// It keeps the distributed locks of a strategy that has them: their holder may have paused the SKU.
func WithRowLocks(strategy Strategy, db *gorm.DB) Strategy {
	if locked, ok := strategy.(Locked); ok {
		locked.lockRows = true
		return locked
	}
	return Pessimistic{DB: db}
}

// NoSKUs stands in for the strategy in a transaction that touches no stock.
type NoSKUs struct{ DB *gorm.DB }

// Guard implements [Strategy].
func (s NoSKUs) Guard(ctx context.Context, _ []string) (*Guard, error) {
	return &Guard{DB: s.DB.WithContext(ctx)}, nil
}
