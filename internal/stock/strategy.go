// Package stock changes the stock of SKUs without ever selling a unit twice.
//
// Every change is read, decide, write. A [Strategy] is one way to guard the gap between the read and the
// write. Whichever is used, a plan commits whole, and only if what it relied on is still true; otherwise
// nothing is stored. Every write raises the row's version, so different strategies are safe side by side.
package stock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"lockstock/internal/platform/millis"

	"gorm.io/gorm"
)

// Strategy makes one attempt to read skus, decide, and commit the plan. It owns the transaction,
// because a lock must outlive COMMIT and another attempt needs a fresh read.
type Strategy interface {
	Apply(ctx context.Context, skus []string, decide Decide) error
}

// Decide turns what was read into a plan. It may read more through db, and writes nothing.
type Decide func(db *gorm.DB, read Reading) (Plan, error)

var (
	// ErrConflict means that a plan relied on something that has changed. Decide again.
	ErrConflict = errors.New("another writer came first")
	// ErrStale is the conflict that the guard on a SKU's row found.
	ErrStale = fmt.Errorf("stale stock: %w", ErrConflict)
)

// Reading is the rows of the SKUs that exist, and the database's clock when they were read.
type Reading struct {
	SKUs map[string]SKU
	Now  millis.Time
}

// Plan is what a decision wants stored.
type Plan struct {
	Moves []Move
	Save  func(tx *gorm.DB) error // orders, items and messages, in the same transaction
}

// Move is the change to one SKU's counts.
type Move struct {
	Read                      SKU // the row that the decision saw
	Available, Reserved, Sold int64
	// Exact is set when the decision relied on more than the terms and there being enough units:
	// on a buyer's allowance, say, or on there being too few.
	Exact bool
}

// planLife bounds the gap between read and write, on the database's clock. A process that wakes from a
// freeze must not place an order in a window that has closed, or under a token that is long forgotten.
const planLife = 5 * time.Second

// selectSKUs is the read that every strategy starts with.
const selectSKUs = "SELECT *, {now_ms} AS now_ms FROM {skus} {by_key} WHERE sku IN ? ORDER BY sku"

// A decision is a plan, and the time of the read that it came from.
type decision struct {
	Plan
	readAt millis.Time
}

func readAndDecide(db *gorm.DB, query string, skus []string, decide Decide) (decision, error) {
	var rows []Row
	if err := db.Raw(query, skus).Scan(&rows).Error; err != nil {
		return decision{}, err
	}
	read := Reading{SKUs: make(map[string]SKU, len(rows))}
	for _, row := range rows {
		read.SKUs[row.ID], read.Now = row.SKU(), row.NowMs
	}
	plan, err := decide(db, read)
	return decision{plan, read.Now}, err
}
