package service

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// Cart returns the buyer's cart.
func (s *Service) Cart(ctx context.Context, caller shop.Caller) (shop.Cart, error) {
	if err := caller.May(shop.Buy); err != nil {
		return shop.Cart{}, err
	}
	lines, _, err := s.judgedCarts.get(ctx, caller.Name)
	weighLines(ctx, len(lines))
	return shop.NewCart(lines), err
}

func (s *Service) findCart(ctx context.Context, buyer string) ([]shop.CartLine, error) {
	lines, _, err := s.carts.get(ctx, buyer)
	weighLines(ctx, len(lines))
	return lines, err
}

// PutCartLine adds a SKU to the buyer's cart, or replaces its line.
func (s *Service) PutCartLine(ctx context.Context, caller shop.Caller, sku string, input shop.CartLineInput) error {
	line, err := input.Line(caller.Name, sku)
	if err := cmp.Or(caller.May(shop.Buy), err); err != nil {
		return err
	}
	if err := s.checkSKUsExist(ctx, []string{sku}); err != nil {
		return err
	}
	return s.changeCart(ctx, func(tx *gorm.DB) error {
		if err := store.DeleteCartLine(tx, caller.Name, sku); err != nil {
			return err
		}
		added, err := store.InsertCartLine(tx, line)
		if err == nil && !added {
			return shop.FullCart(sku)
		}
		return err
	})
}

// DeleteCartLine takes a SKU out of the buyer's cart, if it is there.
func (s *Service) DeleteCartLine(ctx context.Context, caller shop.Caller, sku string) error {
	if err := cmp.Or(caller.May(shop.Buy), shop.CheckID("sku", sku)); err != nil {
		return err
	}
	return s.changeCart(ctx, func(tx *gorm.DB) error { return store.DeleteCartLine(tx, caller.Name, sku) })
}

// changeCart runs a transaction, and again after a deadlock.
func (s *Service) changeCart(ctx context.Context, change func(tx *gorm.DB) error) error {
	return s.withTimeout(ctx, func(db *gorm.DB) error {
		_, err := backoff.Retry(ctx, func() (struct{}, error) {
			err := database.Transaction(db, change)
			if !database.IsDeadlock(err) {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Millisecond)), backoff.WithMaxTries(10))
		return backoff.LastError(err)
	})
}

// deleteOrderedLines tidies up after an order. The lines have been hidden since its commit.
func (s *Service) deleteOrderedLines(ctx context.Context, lineIDs []string) error {
	ids := make([]int64, len(lineIDs))
	for i, id := range lineIDs {
		ids[i], _ = strconv.ParseInt(id, 10, 64) // nonsense matches no line
	}
	return s.withTimeout(ctx, func(db *gorm.DB) error { return store.DeleteOrderedLines(db, ids) })
}
