package outbox

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v7"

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

// Each try of a topic can send the same messages again, so a topic that fails is paused.
const (
	failurePause = 500 * time.Millisecond
	// A subscriber's queue can stay full for hours, so the pause for refused events grows.
	firstRefusedPause   = 2 * time.Second
	longestRefusedPause = 30 * time.Second
)

// Relay moves the outbox's rows to the broker. Instances that relay together take different rows.
type Relay struct {
	db     *gorm.DB
	broker *rabbit.Broker

	mu      sync.Mutex
	failing map[Topic]*retry
}

type retry struct {
	pauses backoff.BackOff
	at     time.Time
}

// NewRelay moves nothing until [Relay.Drain] is called.
func NewRelay(db *gorm.DB, broker *rabbit.Broker) *Relay {
	return &Relay{db: db, broker: broker, failing: map[Topic]*retry{}}
}

// Drain gives each topic a turn. A topic that fails is paused, and the others go on at full speed.
func (r *Relay) Drain(ctx context.Context) (failures error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.broker.Err() != nil {
		return nil // the broker logs its own outages
	}
	var topics []Topic
	if err := r.db.WithContext(ctx).Model(&row{}).Distinct().Pluck("topic", &topics).Error; err != nil {
		return err
	}
	maps.DeleteFunc(r.failing, func(topic Topic, _ *retry) bool { return !slices.Contains(topics, topic) })
	for _, topic := range topics {
		if retry := r.failing[topic]; retry == nil || time.Now().After(retry.at) {
			failures = errors.Join(failures, r.drainTopic(ctx, topic))
		}
	}
	if r.broker.Err() != nil {
		clear(r.failing) // no topic was at fault
		return nil
	}
	return failures
}

// drainTopic sends a bounded number of rounds, so that a backlog of events holds up no cancel for long.
func (r *Relay) drainTopic(ctx context.Context, topic Topic) (failure error) {
	const maxRounds = 10
	limit := roundRows
	if topic == refusedTopic {
		limit = 1 // each try is a duplicate for the healthy subscribers, so one event tests the full queue first
	}
	for range maxRounds {
		var done round
		err := database.Transaction(r.db.WithContext(ctx), func(tx *gorm.DB) (err error) {
			done, err = r.send(ctx, tx, topic, limit)
			return err
		})
		if done.refused != nil {
			failure = done.refused
		}
		if err != nil || done.refused != nil && topic == refusedTopic {
			r.pause(topic)
			return fmt.Errorf("outbox topic %s: %w", topic, cmp.Or(err, failure))
		}
		if done.rows > 0 {
			delete(r.failing, topic)
		}
		if !done.more {
			break
		}
		limit = min(2*limit, roundRows)
	}
	return failure
}

func (r *Relay) pause(topic Topic) {
	if r.failing[topic] == nil {
		r.failing[topic] = &retry{pauses: backoff.NewConstantBackOff(failurePause)}
		if topic == refusedTopic {
			r.failing[topic].pauses = &backoff.ExponentialBackOff{InitialInterval: firstRefusedPause, Multiplier: 2, MaxInterval: longestRefusedPause}
		}
	}
	r.failing[topic].at = time.Now().Add(r.failing[topic].pauses.NextBackOff())
}

// A round is what one transaction relayed.
type round struct {
	rows    int
	more    bool
	refused *rabbit.RefusedError
}

// send publishes the oldest rows of a topic and deletes them. Events that were refused go to the back of [refusedTopic].
func (r *Relay) send(ctx context.Context, tx *gorm.DB, topic Topic, limit int) (done round, err error) {
	var rows []row
	query := "SELECT * FROM {outbox} WHERE topic = ? AND (topic <> ? OR due_at_ms <= {now_ms}) ORDER BY due_at_ms LIMIT ? {skip_locked}"
	if err := tx.Raw(query, topic, refusedTopic, limit).Scan(&rows).Error; err != nil || len(rows) == 0 {
		return done, err
	}
	now, err := database.Now(tx)
	if err != nil {
		return done, err
	}
	messages, used, err := messagesOf(rows, now)
	if err != nil {
		return done, err
	}
	done = round{rows: len(used), more: len(rows) == limit || len(used) < len(rows)}
	if err = r.broker.Publish(ctx, messages...); errors.As(err, &done.refused) {
		err = keepRefused(tx, done.refused.Events, rows[0].CreatedAtMs, now.Add(firstRefusedPause))
	}
	if err != nil {
		return done, err
	}
	return done, database.Delete(tx, "{outbox}", "id", used, "topic = ?", topic)
}

func keepRefused(tx *gorm.DB, events []rabbit.Message, createdAt, dueAt millis.Time) error {
	rows := make([]row, len(events))
	for i, event := range events {
		body, err := json.Marshal([]Event{{event.Key, event.ID, event.Body}})
		if err != nil {
			return err
		}
		rows[i] = row{Topic: refusedTopic, Body: string(body), CreatedAtMs: createdAt, DueAtMs: dueAt}
	}
	return tx.Create(&rows).Error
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
		case r.Topic.holdsEvents() && json.Unmarshal([]byte(r.Body), &events) == nil && !slices.ContainsFunc(events, Event.isMalformed):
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
