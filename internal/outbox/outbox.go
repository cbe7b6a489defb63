// Package outbox sends messages that were written in the transaction that caused them.
//
// So a message exists exactly if its cause committed. A row is deleted only after RabbitMQ has confirmed it,
// so a crash or an outage can delay or repeat a message, and cannot lose it.
package outbox

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"slices"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
)

// Topic says what a message is about.
type Topic string

// The topics of tasks.
const (
	Expire    Topic = "expire"     // cancel the orders that are still pending
	ClearCart Topic = "clear_cart" // delete the cart lines that were ordered
)

var taskTopics = []Topic{Expire, ClearCart}

// The topics of the other rows.
const (
	eventsTopic  Topic = "events"
	refusedTopic Topic = "refused_events" // one event, which a subscriber's queue refused
	parkedTopic  Topic = "parked"         // a row that makes no sense, where there is no broker to park it
)

func (t Topic) holdsEvents() bool { return t == eventsTopic || t == refusedTopic }

// Task is work for this service, to be done when it is due.
type Task struct {
	Topic Topic       `json:"topic"`
	DueAt millis.Time `json:"due_at"`
	IDs   []string    `json:"ids"`
}

// Event is news for other systems.
type Event struct {
	Key  string         `json:"key"`
	ID   string         `json:"id"` // the same each time that it is sent
	Body jsontext.Value `json:"body"`
}

// isMalformed reports an event that AMQP cannot carry. Sending it would close the connection.
func (e Event) isMalformed() bool {
	const maxShortString = 255
	return len(e.Key) > maxShortString || len(e.ID) > maxShortString
}

const (
	// dueStep rounds deadlines up, so that orders placed close together share a message.
	dueStep     = 100 * time.Millisecond
	maxTaskIDs  = 1000
	maxRowBytes = 64 << 10
)

// A row holds one task, or several events. A row for each order would cost a quarter of the speed.
type row struct {
	ID          int64
	Topic       Topic
	Body        string
	CreatedAtMs millis.Time
	DueAtMs     millis.Time
}

func (row) TableName() string { return "{outbox}" }

// Outgoing collects the messages of one transaction.
type Outgoing struct {
	tasks  []Task
	events []Event
}

// Schedule asks for a task on id, no sooner than dueAt.
func (o *Outgoing) Schedule(topic Topic, dueAt millis.Time, id string) {
	step := millis.Time(dueStep.Milliseconds())
	o.tasks = merge(o.tasks, topic, (dueAt+step-1)/step*step, id)
}

// Announce adds an event.
func (o *Outgoing) Announce(event Event) { o.events = append(o.events, event) }

// merge adds ids to a task of the same topic and time that has room, or to a new one.
func merge(tasks []Task, topic Topic, dueAt millis.Time, ids ...string) []Task {
	i := slices.IndexFunc(tasks, func(t Task) bool {
		return t.Topic == topic && t.DueAt == dueAt && len(t.IDs)+len(ids) <= maxTaskIDs
	})
	if i < 0 {
		i, tasks = len(tasks), append(tasks, Task{Topic: topic, DueAt: dueAt})
	}
	tasks[i].IDs = append(tasks[i].IDs, ids...)
	return tasks
}

// Save writes the messages in tx.
func (o *Outgoing) Save(tx *gorm.DB, now millis.Time) error {
	var rows database.Rows
	for _, task := range o.tasks {
		body, err := json.Marshal(task)
		if err != nil {
			return err
		}
		rows.Add(string(task.Topic), string(body), int64(now), int64(task.DueAt))
	}
	for events := o.events; len(events) > 0; {
		count := 0
		for size := 0; count < len(events) && size < maxRowBytes; count++ {
			size += len(events[count].Body)
		}
		body, err := json.Marshal(events[:count])
		if err != nil {
			return err
		}
		rows.Add(string(eventsTopic), string(body), int64(now), int64(now))
		events = events[count:]
	}
	return rows.Insert(tx, "{outbox} (topic, body, created_at_ms, due_at_ms)")
}

// DropTasksDue deletes the unsent tasks that were due before a sweep which has done their work.
// Without it they would pile up for as long as the broker is down.
func DropTasksDue(db *gorm.DB, before millis.Time) error {
	return database.DeleteAll[int64](db, "{outbox}", "id", "topic IN ? AND due_at_ms < ?", taskTopics, before)
}

// Age returns how long the oldest message has been waiting to be sent.
func Age(db *gorm.DB) (time.Duration, error) {
	var ageMs int64
	err := db.Raw("SELECT {now_ms} - created_at_ms FROM {outbox} ORDER BY id LIMIT 1").Scan(&ageMs).Error
	return time.Duration(ageMs) * time.Millisecond, err
}
