package outbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/platform/rabbit"
)

// A round is small enough to be confirmed well within the broker's time limit.
const (
	roundRows     = 200
	roundMessages = 500
)

// Relay moves every row to the broker. Instances that relay together take different rows.
func Relay(ctx context.Context, db *gorm.DB, broker *rabbit.Broker) error {
	if broker.Err() != nil {
		return nil // the broker logs its own outages
	}
	db = db.WithContext(ctx)
	var failures error
	var topics []Topic
	if err := db.Raw("SELECT DISTINCT topic FROM {outbox}").Scan(&topics).Error; err != nil {
		return err
	}
	// Topics take turns, so that a backlog or a refusal of events holds up no cancel for long.
	const maxRounds = 10
	for _, topic := range topics {
		for round, more := 0, true; more && round < maxRounds; round++ {
			failures = errors.Join(failures, database.Transaction(db, func(tx *gorm.DB) (err error) {
				more, err = relayRound(ctx, tx, broker, topic)
				return err
			}))
			more = more && failures == nil
		}
	}
	if broker.Err() != nil {
		return nil
	}
	return failures
}

func relayRound(ctx context.Context, tx *gorm.DB, broker *rabbit.Broker, topic Topic) (more bool, err error) {
	var rows []row
	err = tx.Raw("SELECT * FROM {outbox} WHERE topic = ? ORDER BY due_at_ms LIMIT ? {skip_locked}", topic, roundRows).Scan(&rows).Error
	if err != nil || len(rows) == 0 {
		return false, err
	}
	now, err := database.Now(tx)
	if err != nil {
		return false, err
	}
	messages, used, err := messagesOf(rows, now)
	if err != nil {
		return false, err
	}
	if err := broker.Publish(ctx, messages...); err != nil {
		return false, err
	}
	return len(rows) == roundRows || len(used) < len(rows), database.Delete(tx, "{outbox}", "id", used, "topic = ?", topic)
}

// messagesOf returns one round of messages, and the IDs of the rows that they came from.
func messagesOf(rows []row, now millis.Time) (messages []rabbit.Message, used []int64, err error) {
	var tasks []Task
	for _, r := range rows {
		if len(messages) >= roundMessages {
			break
		}
		used = append(used, r.ID)
		var task Task
		var events []Event
		switch {
		case r.Topic == eventsTopic && json.Unmarshal([]byte(r.Body), &events) == nil:
			for _, event := range events {
				messages = append(messages, rabbit.Message{Key: event.Key, ID: event.ID, Body: event.Body})
			}
		case json.Unmarshal([]byte(r.Body), &task) == nil:
			tasks = merge(tasks, task.Topic, task.DueAt, task.IDs...)
		default: // sent as it is, to be parked, so that it does not block the rows behind it
			messages = append(messages, rabbit.Message{Body: []byte(r.Body)})
		}
	}
	for _, task := range tasks {
		body, err := json.Marshal(task)
		if err != nil {
			return nil, nil, fmt.Errorf("task %s: %w", task.Topic, err)
		}
		messages = append(messages, rabbit.Message{Wait: task.DueAt.Sub(now), Body: body})
	}
	return messages, used, nil
}
