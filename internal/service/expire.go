package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

// Work does a task that came through the outbox. It is an [outbox.Worker].
func (s *Service) Work(ctx context.Context, task outbox.Task) (wait time.Duration, err error) {
	if task.Topic == outbox.ClearCart {
		return 0, s.deleteOrderedLines(ctx, task.IDs)
	}
	now, err := s.query(ctx, database.Now)
	if err != nil || now < task.DueAt {
		return task.DueAt.Sub(now), err
	}
	return s.expire(ctx, task.IDs)
}

// expire cancels those of the orders that are pending and due. The deadline in the order's row is the
// truth, whatever a message says: if some are not due yet, it returns how long to wait for the first.
func (s *Service) expire(ctx context.Context, numbers []string) (wait time.Duration, err error) {
	var failures []error
	var cancels []shop.Command
	for _, found := range s.orders.getAll(numbers) {
		if found.err != nil {
			failures = append(failures, fmt.Errorf("cannot read order %s: %w", found.key, found.err))
		} else if found.value.Status == shop.Pending {
			cancels = append(cancels, &shop.CloseOrder{Order: found.value, Closing: shop.Closing{CancelReason: shop.ByTimeout}})
		}
	}

	var nextDeadline millis.Time
	for i, err := range s.groupCommitAll(cancels) {
		switch c := cancels[i].(*shop.CloseOrder); {
		case err == nil:
			s.options.Metrics.CancelLateness.Observe(c.Closing.At.Sub(c.Current.ExpiresAt).Seconds())
		case errors.Is(err, shop.ErrNotDue):
			nextDeadline = min(cmp.Or(nextDeadline, c.Current.ExpiresAt), c.Current.ExpiresAt)
		case !errors.Is(err, shop.ErrNotPending):
			failures = append(failures, fmt.Errorf("cannot cancel order %s, of SKUs %q: %w", c.Order.No, c.SKUs()[:min(len(c.Order.Items), 5)], err))
		}
	}
	if len(failures) > 0 || nextDeadline == 0 {
		return 0, errors.Join(failures[:min(len(failures), 3)]...) // enough to name the cause
	}
	now, err := s.query(ctx, database.Now)
	return max(nextDeadline.Sub(now), time.Millisecond), err
}
