package shop

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
)

// Sweep is the backstop behind the broker. It does the work of every task that is due, from the rows alone.
func (s *Shop) Sweep(ctx context.Context) error {
	began, err := s.now(ctx)
	if err != nil {
		return err
	}
	db := s.options.Database.DB.WithContext(ctx)
	// Each part runs though another fails. An order that cannot be cancelled needs no task: the next sweep tries again.
	return errors.Join(
		s.expireOverdue(ctx, began),
		database.DeleteAll[int64](db, "{cart_lines}", "id", "ordered = TRUE"),
		outbox.DropTasksDue(db, began.Add(-time.Minute))) // the margin covers a transaction that was still open
}

// expireOverdue goes on past a page that fails, so that one stuck SKU does not keep the others' orders pending.
func (s *Shop) expireOverdue(ctx context.Context, now millis.Time) (failure error) {
	const pageSize = 500
	for last := (Order{}); ; {
		var page []Order
		err := s.briefly(ctx, func(db *gorm.DB) error {
			return db.Raw("SELECT order_no, expires_at_ms FROM {orders} "+s.options.Database.UseIndex("orders_by_deadline")+`
				WHERE status = 'pending' AND expires_at_ms BETWEEN ? AND ? AND (expires_at_ms > ? OR order_no > ?)
				ORDER BY expires_at_ms, order_no LIMIT ?`, last.ExpiresAt, now, last.ExpiresAt, last.No, pageSize).Scan(&page).Error
		})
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
