package lab

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/internal/platform/rabbit"
)

func ttlHeadOfLine() Lesson {
	sender := func(name string, wait time.Duration) role {
		return role{Actor: Actor{name, fmt.Sprint("has ", wait, " to pay"), left}, mistake: delayByMessageTTL(wait), fix: delayOnTheLadder(wait)}
	}
	worker := role{Actor: Actor{"worker", "cancels what is overdue", right}, mistake: receiveFrom(".due"), fix: receiveFrom(".work")}
	return Lesson{
		ID:       "ttl-head-of-line",
		Title:    "A short delay behind a long one",
		Term:     "dead-letter queue (死信队列)",
		Question: "Each cancel message has its own TTL, and is dead-lettered to a worker when that ends. When does a 1 s message arrive behind a 4 s one?",
		Mistake:  "a TTL on each message",
		Harm:     "1 s waits behind 4 s",
		Fix:      "one TTL for each queue",
		Why: "RabbitMQ expires only the message at the head of a queue. Bob's is overdue, but has to wait until alice's " +
			"has left; behind a 30-minute order, a flash sale's stock would be gone for 30 minutes. Where all of a queue's " +
			"messages have the same TTL, the head is always the first due. The service has a ladder of such queues, " +
			"each twice as slow as the last, and makes up any delay from them.",
		Cost:  "A dozen or so queues, and a message whose delay is not on the ladder passes through several.",
		Needs: RabbitMQ,

		unhurried: true,
		prepare:   declareOneDelayQueue,
		cast:      []role{sender("alice", 4*time.Second), sender("bob", time.Second), worker},
		schedule: func(s *stage) {
			s.before("alice", publish) // both connect first, so that they publish together
			s.before("bob", publish)
			s.through("alice", publish)
			sent := time.Now()
			s.through("bob", publish)
			if time.Since(sent) > 2*time.Second {
				must(errTooSlow)
			}
			s.finish("alice")
			s.finish("bob")
			s.finish("worker")
		},
		condition: condition{"messages arrive in the order of their deadlines", func(r Run) (string, bool) {
			arrivals := r.countOf(did(receive))
			first := slices.IndexFunc(r.Steps, did(receive))
			return fmt.Sprintf("bob's message was due first, and was number %d to arrive", arrivals), first < 0 || bobsMessage(r.Steps[first])
		}},

		source: declaration{"platform/rabbit/topology.go", "queues"},
		guards: stoppedBy("a queue of its own for the 1 s delay", func(s Step) bool {
			return bobsMessage(s) && strings.HasSuffix(s.Result, "delay.1000ms")
		}),
	}
}

func bobsMessage(s Step) bool { return s.kind == receive && strings.HasPrefix(s.Result, "bob") }

func declareOneDelayQueue(s *stage) {
	if s.side == theFix {
		return
	}
	// The broker deletes an exclusive queue when its connection closes.
	channel, name := s.rabbitMQ, s.scratch.Options.Namespace
	got(channel.QueueDeclare(name+".due", false, false, true, false, nil))
	got(channel.QueueDeclare(name+".delay", false, false, true, false, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": name + ".due"}))
}

func delayByMessageTTL(wait time.Duration) part {
	return func(a *actor) string {
		ttl := strconv.FormatInt(wait.Milliseconds(), 10)
		a.publish("publish to delay, expiration="+ttl, func() error {
			confirmation, err := a.stage.rabbitMQ.PublishWithDeferredConfirm("", a.options.Namespace+".delay", true, false, amqp.Publishing{Expiration: ttl, Body: []byte(a.Name)})
			if err == nil && !confirmation.Wait() {
				err = errors.New("RabbitMQ did not take the message")
			}
			return err
		})
		return ""
	}
}

// delayOnTheLadder publishes through the service's own broker, which leaves the messages to the worker.
func delayOnTheLadder(wait time.Duration) part {
	return func(a *actor) string {
		broker := rabbit.New(a.options.AMQPURL, got(a.options.RootCAs()), a.options.Namespace, slog.New(slog.DiscardHandler))
		ctx, stop := context.WithCancel(context.Background())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		running.Go(func() {
			broker.Run(ctx, func(ctx context.Context, _ []byte) (time.Duration, error) {
				<-ctx.Done()
				return 0, ctx.Err()
			})
		})
		// Even an interrupt waits for this: a queue that was still being declared would escape removal.
		for start := time.Now(); broker.Err() != nil && time.Since(start) < maxSilence/2; {
			time.Sleep(glance)
		}
		a.publish(fmt.Sprint("Publish(Wait: ", wait, ")"), func() error {
			return broker.Publish(ctx, rabbit.Message{Wait: wait, Body: []byte(a.Name)})
		})
		return ""
	}
}

// receiveFrom takes messages until it has bob's.
func receiveFrom(queue string) part {
	return func(a *actor) string {
		name := a.options.Namespace
		deliveries := got(a.stage.rabbitMQ.Consume(name+queue, "", true, false, false, false, nil))
		for {
			select {
			case delivery, open := <-deliveries:
				if !open {
					must(amqp.ErrClosed)
				}
				from := strings.TrimPrefix(fmt.Sprint(delivery.Headers["x-first-death-queue"]), name+".")
				a.note(receive, "receive", fmt.Sprintf("%s's message, from queue %s", delivery.Body, from))
				if string(delivery.Body) == "bob" {
					return ""
				}
			case <-a.ctx.Done():
				return ""
			}
		}
	}
}
