// Package shop holds the rules: the catalogue, carts, and an order's life from token to payment or cancel.
//
// Everything that changes a SKU is a command on one write path (writepath.go), where the stock, the order,
// its items and its messages commit together. A method that returns no error has committed.
// After an error that [RefusalOf] calls busy or unavailable, the same call can safely be made again.
package shop

import (
	"context"
	"log/slog"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/metrics"
	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/failurelog"
	"lockstock/internal/platform/millis"
	"lockstock/internal/stock"
	"lockstock/internal/token"
)

// patience bounds a wait for a turn or for the database, so that trouble gets a prompt answer.
const patience = 3 * time.Second

// Options are what a shop is made of.
type Options struct {
	Database     *database.Pools
	Tokens       *token.Tokens
	Strategy     stock.Strategy
	Metrics      *metrics.Metrics
	Log          *slog.Logger
	BatchMax     int
	OrderTimeout time.Duration
}

// Shop is one instance's way into the shop. Any number can share a database.
type Shop struct {
	options Options
	writes  *batch.Batcher[*job]

	skus   lookups[stock.SKU]
	orders lookups[Order]
	carts  lookups[[]CartLine]

	damage *failurelog.Log
}

// New returns a shop that is ready for use.
func New(options Options) *Shop {
	s := &Shop{options: options, damage: failurelog.New(options.Log, "catalogue")}
	s.writes = s.newWritePath()
	s.skus = newLookups(s, loadSKUs)
	s.orders = newLookups(s, loadOrders)
	s.carts = newLookups(s, loadCarts)
	return s
}

// Close waits for the writes in flight.
func (s *Shop) Close() { s.writes.Close() }

// briefly gives work the database, for a short while.
func (s *Shop) briefly(ctx context.Context, work func(db *gorm.DB) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return work(s.options.Database.DB.WithContext(ctx))
}

func (s *Shop) now(ctx context.Context) (now millis.Time, err error) {
	err = s.briefly(ctx, func(db *gorm.DB) error {
		now, err = database.Now(db)
		return err
	})
	return now, err
}
