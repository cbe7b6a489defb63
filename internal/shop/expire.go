package shop

import (
	"cmp"
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/millis"
)

// Work does a task that came through the outbox. It is an [outbox.Worker].
func (s *Shop) Work(ctx context.Context, task outbox.Task) (wait time.Duration, err error) {
	if task.Topic == outbox.ClearCart {
		return 0, s.deleteOrderedLines(ctx, task.IDs)
	}
	now, err := s.now(ctx)
	if err != nil || now < task.DueAt {
		return task.DueAt.Sub(now), err
	}
	return s.expire(ctx, task.IDs)
}

// expire cancels those of the orders that are pending and due. The deadline in the order's row is the
// truth, whatever a message says: if some are not due yet, it returns how long to wait for the first.
func (s *Shop) expire(ctx context.Context, numbers []string) (wait time.Duration, err error) {
	var orders map[string]Order
	err = s.briefly(ctx, func(db *gorm.DB) error {
		orders, err = loadOrders(db, numbers)
		return err
	})
	if err != nil {
		return 0, err
	}
	var jobs []*job
	for _, order := range orders {
		if order.Status == Pending {
			jobs = append(jobs, newJob(&closeOrder{order, closing{CancelReason: ByTimeout}}))
		}
	}
	if err := s.writes.Do(jobs...); err != nil {
		return 0, err
	}

	var nextDeadline millis.Time
	for _, j := range jobs {
		switch c := j.command.(*closeOrder); {
		case j.refusal == nil:
			s.options.Metrics.CancelLateness.Observe(c.closing.At.Sub(c.order.ExpiresAt).Seconds())
		case errors.Is(j.refusal, errNotDue):
			nextDeadline = min(cmp.Or(nextDeadline, c.order.ExpiresAt), c.order.ExpiresAt)
		case !errors.Is(j.refusal, errNotPending):
			err = j.refusal
		}
	}
	if err != nil || nextDeadline == 0 {
		return 0, err
	}
	now, err := s.now(ctx)
	return max(nextDeadline.Sub(now), time.Millisecond), err
}
