package outbox

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/panics"
	"lockstock/internal/platform/rabbit"
)

// Worker does a task, or says how long it is until the task is due. Doing a task twice is harmless.
type Worker func(context.Context, Task) (wait time.Duration, err error)

// Handle decodes a message and gives it to the worker. It is a [rabbit.Handler].
func (work Worker) Handle(ctx context.Context, body []byte) (time.Duration, error) {
	var task Task
	if err := json.Unmarshal(body, &task); err != nil {
		return 0, fmt.Errorf("%w: %w", rabbit.ErrMalformed, err)
	}
	if !slices.Contains(taskTopics, task.Topic) || len(task.IDs) == 0 || len(task.IDs) > maxTaskIDs {
		return 0, fmt.Errorf("%w: it needs a known topic and 1 to %d ids", rabbit.ErrMalformed, maxTaskIDs)
	}
	return work(ctx, task)
}

// Deliver stands in for the broker where there is none: it hands the tasks that are due straight to the
// worker. Events can have no subscriber there, and are dropped. A task that fails waits, and the others go on.
func Deliver(ctx context.Context, db *gorm.DB, work Worker) (failures error) {
	db = db.WithContext(ctx)
	var rows []row
	err := db.Where("topic IN ? AND due_at_ms <= {now_ms}", append([]Topic{eventsTopic, refusedTopic}, taskTopics...)).Limit(roundRows).Find(&rows).Error
	if err != nil {
		return err
	}
	var done []int64
	for _, r := range rows {
		var wait time.Duration
		err := panics.Catch(func() (err error) {
			if !r.Topic.holdsEvents() {
				wait, err = work.Handle(ctx, []byte(r.Body))
			}
			return err
		})
		switch {
		case err == nil && wait <= 0:
			done = append(done, r.ID)
		case errors.Is(err, rabbit.ErrMalformed):
			failures = errors.Join(failures, fmt.Errorf("parked outbox row %d: %w", r.ID, err), db.Model(&r).Update("topic", parkedTopic).Error)
		case database.IsOutage(err):
			return err
		default:
			if err != nil {
				wait, failures = time.Second, cmp.Or(failures, fmt.Errorf("outbox row %d: %w", r.ID, err))
			}
			failures = errors.Join(failures, db.Model(&r).Update("due_at_ms", gorm.Expr("{now_ms} + ?", wait.Milliseconds())).Error)
		}
	}
	if len(done) == 0 {
		return failures
	}
	return errors.Join(failures, db.Delete(&row{}, done).Error)
}
