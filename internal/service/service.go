// Package service is the use cases: what a caller can ask of the shop, and the background work.
//
// To read how an order is placed, start at place_order.go, and go on to commit.go. Everything that changes a SKU
// is a command on that one write path, where the stock, the order, its items and its messages commit together.
// A method that returns no error has committed. [RefusalOf] says what to tell the caller about any other.
package service

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"gorm.io/gorm"

	"lockstock/internal/metrics"
	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/failurelog"
	"lockstock/internal/shop"
	"lockstock/internal/stock"
	"lockstock/internal/store"
	"lockstock/internal/token"
)

// timeout bounds a wait for a turn or for the database, so that trouble gets a prompt answer.
const timeout = 3 * time.Second

const maxKnownSKUs = 100_000

// Options are what a service is made of.
type Options struct {
	Database *database.Pools
	Tokens   *token.Tokens
	Strategy stock.Strategy
	Metrics  *metrics.Metrics
	Log      *slog.Logger

	BatchMax     int // commands in one transaction
	BatchMaxSKUs int // different SKUs in one transaction, unless its first command has more
	OrderTimeout time.Duration
}

// Service is one instance's way into the shop. Any number can share a database.
type Service struct {
	options  Options
	writes   *batch.Batcher[*job]
	refusals *batch.Batcher[*job] // the commands that need no SKU

	skus        lookups[shop.SKU]
	orders      lookups[shop.Order]
	carts       lookups[[]shop.CartLine]
	judgedCarts lookups[[]shop.CartLine]
	answers     lookups[store.StoredAnswer]

	knownSKUs   *lru.Cache[string, struct{}] // a SKU is never deleted
	rehearsedAt atomic.Int64                 // see CheckDatabase
	damage      *failurelog.Log
}

// New returns a service that is ready for use.
func New(options Options) *Service {
	s := &Service{options: options, damage: failurelog.New(options.Log, "catalogue")}
	s.writes, s.refusals = s.newGroupCommit(), s.newGroupCommit()
	s.knownSKUs, _ = lru.New[string, struct{}](maxKnownSKUs) // fails only for a size below 1
	s.answers = s.newLookups(store.Answers)
	s.skus = s.newLookups(store.SKUs)
	s.orders = s.newLookups(store.Orders)
	s.carts = s.newLookups(store.Carts)
	s.judgedCarts = s.newLookups(store.JudgedCarts)
	return s
}

// Close waits for the writes in flight.
func (s *Service) Close() {
	s.writes.Close()
	s.refusals.Close()
}

// withTimeout gives work the database, for [timeout] at most.
func (s *Service) withTimeout(ctx context.Context, work func(db *gorm.DB) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return work(s.options.Database.DB.WithContext(ctx))
}

// query is [Service.withTimeout] for work that has a result.
func (s *Service) query[T any](ctx context.Context, read func(db *gorm.DB) (T, error)) (result T, err error) {
	err = s.withTimeout(ctx, func(db *gorm.DB) error {
		result, err = read(db)
		return err
	})
	return result, err
}

// records is [Service.query] for a list that only the staff may read.
func (s *Service) records[Row any](ctx context.Context, caller shop.Caller, read func(db *gorm.DB) (shop.Page[Row], error)) (shop.Page[Row], error) {
	if err := caller.May(shop.ReadRecords); err != nil {
		return shop.Page[Row]{}, err
	}
	return s.query(ctx, read)
}
