package lessons

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/internal/platform/rabbit"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func ttlHeadOfLine() lab.Lesson {
	sender := func(name string, wait time.Duration) lab.Role {
		return lab.Role{Name: name, Task: fmt.Sprint("has ", wait, " to pay"), Lane: lab.Left, Mistake: delayByMessageTTL(wait), Fix: delayByQueueTTL(wait)}
	}
	worker := lab.Role{Name: "worker", Task: "cancels what is overdue", Lane: lab.Right, Mistake: receiveFrom(".due"), Fix: receiveFrom(".work")}
	return lab.Lesson{
		ID:       "ttl-head-of-line",
		Title:    "A short delay behind a long one",
		Term:     "dead-letter queue (死信队列)",
		Question: "Each cancel message has its own TTL, and is dead-lettered to a worker when that ends. When does a 1 s message arrive behind a 4 s one?",
		Mistake:  "a TTL on each message",
		Harm:     "1 s waits behind 4 s",
		Fix:      "one TTL for each queue",
		Why: "RabbitMQ expires only the message at the head of a queue. Bob's is overdue, but has to wait until alice's " +
			"has left; behind a 30-minute order, a flash sale's stock would be gone for 30 minutes. Where all of a queue's " +
			"messages have the same TTL, the head is always the first due. The service has a series of such delay queues, " +
			"each twice as slow as the last, and builds any delay from them.",
		Cost:  "A dozen or so queues, and a message whose delay matches none of them passes through several.",
		Needs: lab.RabbitMQ,

		WaitsForTimers: true,
		Setup:          declareOneDelayQueue,
		Roles:          []lab.Role{sender("alice", 4*time.Second), sender("bob", time.Second), worker},
		Schedule: func(s *lab.Scheduler) {
			s.Before("alice", tap.Publish) // both connect first, so that they publish together
			s.Before("bob", tap.Publish)
			s.Through("alice", tap.Publish)
			sent := time.Now()
			s.Through("bob", tap.Publish)
			if time.Since(sent) > 2*time.Second {
				lab.Must(lab.ErrTooSlow)
			}
			s.Finish("alice")
			s.Finish("bob")
			s.Finish("worker")
		},
		Condition: lab.Condition{Rule: "messages arrive in the order of their deadlines", Check: func(r lab.Run) (string, bool) {
			arrivals := countOf(r, did(tap.Receive))
			first := slices.IndexFunc(r.Steps, did(tap.Receive))
			return fmt.Sprintf("bob's message was due first, and was number %d to arrive", arrivals), first < 0 || bobsMessage(r.Steps[first])
		}},

		Guards: stoppedBy("a queue of its own for the 1 s delay", func(s lab.Step) bool {
			return bobsMessage(s) && strings.HasSuffix(s.Result, "delay.1000ms")
		}),

		MistakeCode: show(own("delayByMessageTTL", "Expiration")).At(by("bob", did(tap.Publish))),
		FixCode:     show(own("delayByQueueTTL", "broker.Publish"), shipped("platform/rabbit", "names.queues", "")).At(by("bob", did(tap.Publish))),
	}
}

func bobsMessage(s lab.Step) bool { return s.Kind == tap.Receive && strings.HasPrefix(s.Result, "bob") }

func declareOneDelayQueue(s *lab.Scheduler) {
	if s.Side == lab.Fixed {
		return
	}
	// The broker deletes an exclusive queue when its connection closes.
	channel, name := s.RabbitMQ, s.Scratch.Options.Namespace
	lab.Get(channel.QueueDeclare(name+".due", false, false, true, false, nil))
	lab.Get(channel.QueueDeclare(name+".delay", false, false, true, false, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": name + ".due"}))
}

func delayByMessageTTL(wait time.Duration) lab.Program {
	return func(a *lab.Actor) string {
		ttl := strconv.FormatInt(wait.Milliseconds(), 10)
		a.PublishTo("delay", amqp.Publishing{Expiration: ttl, Body: []byte(a.Name)})
		return ""
	}
}

// delayByQueueTTL publishes through the service's own broker.
func delayByQueueTTL(wait time.Duration) lab.Program {
	return func(a *lab.Actor) string {
		broker, stop := a.StartBroker(handleNothing)
		defer stop()
		message := rabbit.Message{Wait: wait, Body: []byte(a.Name)} // Wait chooses the queue, and the message has no TTL
		a.Publish(fmt.Sprint("Publish(Wait: ", wait, ")"), func() error { return broker.Publish(a.Ctx, message) })
		return ""
	}
}

// handleNothing leaves the messages to the worker.
func handleNothing(ctx context.Context, _ []byte) (time.Duration, error) {
	<-ctx.Done()
	return 0, ctx.Err()
}

// receiveFrom takes messages until it has bob's.
func receiveFrom(queue string) lab.Program {
	return func(a *lab.Actor) string {
		name := a.Options.Namespace
		deliveries := lab.Get(a.Scheduler.RabbitMQ.Consume(name+queue, "", true, false, false, false, nil))
		for {
			select {
			case delivery, open := <-deliveries:
				if !open {
					lab.Must(amqp.ErrClosed)
				}
				from := strings.TrimPrefix(fmt.Sprint(delivery.Headers["x-first-death-queue"]), name+".")
				a.Note(tap.Receive, "receive", fmt.Sprintf("%s's message, from queue %s", delivery.Body, from))
				if string(delivery.Body) == "bob" {
					return ""
				}
			case <-a.Ctx.Done():
				return ""
			}
		}
	}
}
