package service

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// Sweep is the backstop behind the broker. It does the work of every task that is due, from the rows alone.
func (s *Service) Sweep(ctx context.Context) error {
	began, err := s.query(ctx, database.Now)
	if err != nil {
		return err
	}
	db := s.options.Database.DB.WithContext(ctx)
	// Each part runs though another fails. An order that cannot be cancelled needs no task: the next sweep tries again.
	return errors.Join(
		s.expireOverdue(ctx, began),
		store.DeleteAllOrderedLines(db),
		outbox.DropTasksDue(db, began.Add(-time.Minute))) // the margin covers a transaction that was still open
}

// expireOverdue goes on past a page that fails, so that one stuck SKU does not keep the others' orders pending.
func (s *Service) expireOverdue(ctx context.Context, now millis.Time) (failure error) {
	const pageSize = 500
	for last := (shop.Order{}); ; {
		page, err := s.query(ctx, func(db *gorm.DB) ([]shop.Order, error) { return store.Overdue(db, now, last, pageSize) })
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return failure
		}
		numbers := make([]string, len(page))
		for i, order := range page {
			numbers[i], last = order.No, order
		}
		if _, err := s.expire(ctx, numbers); err != nil {
			failure = err
		}
	}
}
