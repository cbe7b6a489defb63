package outbox

import (
	"context"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm"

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
	if task.Topic != Expire && task.Topic != ClearCart || len(task.IDs) == 0 || len(task.IDs) > maxTaskIDs {
		return 0, fmt.Errorf("%w: it needs a known topic and 1 to %d ids", rabbit.ErrMalformed, maxTaskIDs)
	}
	return work(ctx, task)
}

// Deliver stands in for the broker where there is none: it hands the tasks that are due straight to the
// worker. Events can have no subscriber there, and are dropped.
func Deliver(ctx context.Context, db *gorm.DB, work Worker) error {
	db = db.WithContext(ctx)
	var rows []row
	err := db.Raw("SELECT * FROM {outbox} WHERE topic IN ? AND due_at_ms <= {now_ms} LIMIT ?",
		[]Topic{Expire, ClearCart, eventsTopic}, roundRows).Scan(&rows).Error
	if err != nil || len(rows) == 0 {
		return err
	}
	var done []int64
	for _, r := range rows {
		var wait time.Duration
		if r.Topic != eventsTopic {
			if wait, err = work.Handle(ctx, []byte(r.Body)); err != nil {
				return err
			}
		}
		if wait <= 0 {
			done = append(done, r.ID)
		}
	}
	return db.Exec("DELETE FROM {outbox} WHERE id IN ?", done).Error
}
