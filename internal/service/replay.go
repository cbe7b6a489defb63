package service

import (
	"context"
	"errors"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/store"
	"lockstock/internal/token"
)

// replay answers a submission whose token could not be spent, for the reason given.
// The order's row is the memory, so a replay outlives Redis.
func (s *Service) replay(ctx context.Context, buyer string, sub shop.Submission, reason error) (shop.Order, error) {
	if errors.Is(reason, token.ErrForeign) {
		return shop.Order{}, shop.InvalidToken()
	}
	order, found, err := s.orders.get(ctx, sub.Token)
	if err == nil && !found && errors.Is(reason, token.ErrGone) {
		order, found, err = s.writeTombstone(ctx, sub.Token)
	}
	switch {
	case err != nil:
		return shop.Order{}, err
	case found:
		return order.Replay(buyer, sub)
	case errors.Is(reason, token.ErrInUse):
		return shop.Order{}, &shop.Refusal{Code: shop.TokenInUse, Field: "token", Detail: "An earlier request with this token may still be running. Send the same request again."}
	}
	return shop.Order{}, reason
}

// writeTombstone makes "no order" final by taking the order's number. If an attempt is still running
// somewhere, the unique key lets only one of the two through, and this returns whichever did.
func (s *Service) writeTombstone(ctx context.Context, no string) (order shop.Order, found bool, err error) {
	err = s.withTimeout(ctx, func(db *gorm.DB) error { return store.InsertTombstone(db, no) })
	if database.IsDuplicate(err) {
		return s.orders.get(ctx, no)
	}
	return shop.Order{Status: shop.Tombstone}, true, err
}

// PurgeTombstones deletes the tombstones that no attempt can run into any more.
func (s *Service) PurgeTombstones(ctx context.Context) error {
	return store.PurgeTombstones(s.options.Database.DB.WithContext(ctx))
}
