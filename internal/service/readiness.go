package service

import (
	"context"
	"errors"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// CheckDatabase reports whether the database would store an order now.
func (s *Service) CheckDatabase(ctx context.Context) error {
	if err := store.PingSKUs(s.options.Database.Batches.WithContext(ctx)); err != nil { // through the pool that orders use
		return err
	}
	db := s.options.Database.DB.WithContext(ctx)
	now, err := database.Now(db)
	if err != nil {
		return err
	}
	return errors.Join(shop.CheckClock(now), database.Transaction(db, store.Rehearse))
}
