package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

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
	var failures []error
	var jobs []*job
	for _, found := range s.orders.getAll(numbers) {
		if found.err != nil {
			failures = append(failures, fmt.Errorf("cannot read order %s: %w", found.key, found.err))
		} else if found.value.Status == Pending {
			jobs = append(jobs, newJob(&closeOrder{found.value, closing{CancelReason: ByTimeout}}))
		}
	}
	errs := s.writes.DoAll(jobs)

	var nextDeadline millis.Time
	for i, j := range jobs {
		switch c, err := j.command.(*closeOrder), cmp.Or(errs[i], j.refusal); {
		case err == nil:
			s.options.Metrics.CancelLateness.Observe(c.closing.At.Sub(c.order.ExpiresAt).Seconds())
		case errors.Is(err, errNotDue):
			nextDeadline = min(cmp.Or(nextDeadline, c.order.ExpiresAt), c.order.ExpiresAt)
		case !errors.Is(err, errNotPending):
			failures = append(failures, fmt.Errorf("cannot cancel order %s, of SKUs %q: %w", c.order.No, j.skus[:min(len(j.skus), 5)], err))
		}
	}
	if len(failures) > 0 || nextDeadline == 0 {
		return 0, errors.Join(failures[:min(len(failures), 3)]...) // enough to name the cause
	}
	now, err := s.now(ctx)
	return max(nextDeadline.Sub(now), time.Millisecond), err
}
