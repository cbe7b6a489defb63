package lessons

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"lockstock/internal/outbox"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

func lostMessage() lab.Lesson {
	worker := lab.Role{Name: "worker", Task: "cancels what is overdue", Lane: lab.Right, Mistake: cancelFromQueue, Fix: relayAndCancel}
	delivered := func(through ...lab.Sign) []lab.Sign {
		stored := []lab.Sign{saying("INSERT INTO outbox", did(tap.Other)), did(tap.Crash), did(tap.ReadOutbox)}
		return slices.Concat(stored, through, []lab.Sign{accepted(tap.CloseOrder)})
	}
	return lab.Lesson{
		ID:       "lost-message",
		Title:    "Committed, but never sent",
		Term:     "transactional outbox (本地消息表)",
		Question: "After the order commits, a message is sent that will cancel it if it is not paid. What if the process dies in between?",
		Mistake:  "COMMIT, then publish",
		Harm:     "the cancel is never sent",
		Fix:      "the outbox",
		Why: "The order is stored and its message is not, so the mug stays reserved for a buyer who has left. Publishing " +
			"first only moves the gap: then there are messages about orders that never were. The outbox makes the " +
			"message a row in the order's own transaction. Any instance can send it later, and deletes it only afterwards.",
		Cost: "A row for each commit, and a relay. A message can now arrive twice, so handling it must be safe to repeat.",

		Stock: lab.Units{"mug": 1},
		Roles: []lab.Role{buyer("alice", lab.Left, commitThenPublish, mugs(1)), worker},
		Notes: func(s *lab.Scheduler) []string {
			if s.Side == lab.Broken {
				return []string{"queue: " + plural.Count(lab.Get(s.Control.Redis.LLen(s.Ctx, s.Key("cancels")).Result()), "cancel message")}
			}
			var inOutbox int64
			lab.Must(s.DB().Raw("SELECT COUNT(*) FROM {outbox} WHERE topic = 'expire'").Scan(&inOutbox).Error)
			return []string{"outbox: " + plural.Count(inOutbox, "cancel message")}
		},
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Commit)
			s.Crash("alice")
			s.WaitUntil(func() bool {
				var notDue int64
				lab.Must(s.DB().Raw("SELECT COUNT(*) FROM {outbox} WHERE due_at_ms > {now_ms}").Scan(&notDue).Error)
				return notDue == 0
			})
			s.Record(lab.Step{Actor: lab.Clock, Command: "the time to pay runs out", Result: "the order is due", Kind: tap.Expiry})
			s.Finish("worker")
		},
		Condition: lab.Condition{Rule: "an overdue order is cancelled, and its units return", Check: func(r lab.Run) (string, bool) {
			held, workerIsDone := r.Now().Ordered("mug"), r.LastStepOf("worker").Kind == tap.Answer
			return fmt.Sprintf("%s in overdue orders, and %d available", plural.Count(held, "mug"), r.Now().Stock[0].Available), held == 0 || !workerIsDone
		}},

		UsesBroker: true,
		Guards: []lab.Guard{
			{Name: "the outbox row, which the relay sent through RabbitMQ", Signs: delivered(saying("DELETE FROM outbox", accepted(tap.Other)), did(tap.Receive))},
			{Name: "the outbox row, which goes straight to the worker when no broker is configured", Signs: delivered()},
		},

		MistakeCode: show(own("commitThenPublish", "RPUSH")).At(did(tap.Crash)),
		FixCode:     show(shipped("service", "Service.commit", "messages.Save")).At(saying("INSERT INTO outbox", did(tap.Other))),
	}
}

// commitThenPublish uses a Redis list as its queue. With a broker, the gap is the same.
func commitThenPublish(a *lab.Actor) string {
	outcome := a.Transaction(sql.LevelReadCommitted, sell)
	a.Do("RPUSH", a.Key("cancels"), orderNo(a))
	return outcome
}

func cancelFromQueue(a *lab.Actor) string {
	if no := a.Do("LPOP", a.Key("cancels")); no != "" {
		return cancelIfPending(a, no)
	}
	return "nothing is due"
}

// relayAndCancel is the service's relay, and then its consumer. With no broker, the relay calls the consumer itself.
func relayAndCancel(a *lab.Actor) string {
	const done = "nothing more is due"
	if a.Options.AMQPURL == "" {
		return outcome(done, a.Relay(a.Ctx))
	}
	// The actor handles the message, so that its commands do not mix with those of the relay.
	messages := make(chan []byte, 1)
	broker, stop := a.StartBroker(func(_ context.Context, body []byte) (time.Duration, error) {
		select {
		case messages <- body:
		default: // a duplicate
		}
		return 0, nil
	})
	defer stop()
	lab.Must(broker.Err())
	lab.Must(outbox.NewRelay(a.DB, broker).Drain(a.Ctx))
	select {
	case body := <-messages:
		var task outbox.Task
		lab.Must(json.Unmarshal(body, &task))
		a.Note(tap.Receive, "receive from RabbitMQ", fmt.Sprint(task.Topic, " ", strings.Join(task.IDs, ", ")))
		_, err := a.Service.Work(a.Ctx, task)
		return outcome(done, err)
	case <-a.Ctx.Done():
		return ""
	}
}
