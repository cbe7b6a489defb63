package outbox_test

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/rabbit"
	"lockstock/test/support/testenv"
)

// runBroker returns a connected broker that hands its tasks to the channel at once.
func runBroker(t *testing.T) (*rabbit.Broker, <-chan outbox.Task) {
	broker, tasks := rabbit.New(testenv.RabbitMQ(t), nil, testenv.Name(), slog.New(slog.DiscardHandler)), make(chan outbox.Task, 100)
	work := outbox.Worker(func(_ context.Context, task outbox.Task) (time.Duration, error) {
		tasks <- task
		return 0, nil
	})
	var running sync.WaitGroup
	running.Go(func() { broker.Run(t.Context(), work.Handle) })
	t.Cleanup(func() {
		running.Wait()
		testenv.Must(t, broker.DeleteAll())
	})
	testenv.Eventually(t, "the broker is connected", func() bool { return broker.Err() == nil })
	return broker, tasks
}

func schedule(t *testing.T, db *gorm.DB, id string) {
	var outgoing outbox.Outgoing
	outgoing.Schedule(outbox.Expire, 0, id)
	testenv.Must(t, outgoing.Save(db, 0))
}

func countRows(t *testing.T, db *gorm.DB) (rows int) {
	testenv.Must(t, db.Raw("SELECT COUNT(*) FROM {outbox}").Scan(&rows).Error)
	return rows
}

// The outbox is nearly empty as a rule, which tempts the optimizer to scan it, and so to wait for every row in it.
func TestRelayDoesNotWaitForRowsThatOthersHold(t *testing.T) {
	s, _ := testenv.MySQLDatabase(t)
	broker, tasks := runBroker(t)
	for _, rows := range []int{2, 10, 150} {
		for i := range rows {
			schedule(t, s.DB, fmt.Sprint(i))
		}
		frozen := s.Batches.Begin()
		schedule(t, frozen, "uncommitted")
		err := outbox.NewRelay(s.DB, broker).Drain(t.Context())
		frozen.Rollback()
		testenv.Must(t, err)
		if task, left := <-tasks, countRows(t, s.DB); len(task.IDs) != rows || left != 0 {
			t.Errorf("of %d rows, %d were sent in one task and %d are left", rows, len(task.IDs), left)
		}
	}
}

func TestRelayKeepsWhatTheBrokerDidNotTake(t *testing.T) {
	s, _ := testenv.SQLiteDatabase(t)
	broker, tasks := runBroker(t)
	var outgoing outbox.Outgoing
	outgoing.Schedule(outbox.Expire, 300, "order")
	testenv.Must(t, outgoing.Save(s.DB, 0))

	unconnected := rabbit.New("amqp://127.0.0.1", nil, testenv.Name(), slog.New(slog.DiscardHandler))
	testenv.Must(t, outbox.NewRelay(s.DB, unconnected).Drain(t.Context()))
	if countRows(t, s.DB) != 1 {
		t.Fatal("the row went with no broker to take it")
	}
	testenv.Must(t, outbox.NewRelay(s.DB, broker).Drain(t.Context()))
	if task := <-tasks; task.DueAt != 300 || task.IDs[0] != "order" || countRows(t, s.DB) != 0 {
		t.Errorf("got %+v, with %d rows left", task, countRows(t, s.DB))
	}
}
