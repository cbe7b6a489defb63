package service

import (
	"context"
	"time"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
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
	// The rehearsal is costly, and anyone can ask for it. One that passed is good for a second, or until a batch meets an outage.
	if err := shop.CheckClock(now); err != nil || now.Sub(millis.Time(s.rehearsedAt.Load())).Abs() < time.Second {
		return err
	}
	if err := database.Transaction(db, store.Rehearse); err != nil {
		return err
	}
	s.rehearsedAt.Store(int64(now))
	return nil
}
