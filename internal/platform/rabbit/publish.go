package rabbit

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// confirmTimeout is short of MySQL's limit on a silent session, since the relay waits inside a transaction.
const confirmTimeout = 3 * time.Second

// Message is an event if it has a Key. Otherwise it is work, which comes back after Wait or sooner.
type Message struct {
	Key  string
	ID   string
	Wait time.Duration
	Body []byte
}

// RefusedError lists the events that some subscriber's queue refused. The other queues have them,
// and every other message was confirmed.
type RefusedError struct {
	Exchange string
	Events   []Message
}

// Error cannot name the queue, because AMQP does not tell.
func (e *RefusedError) Error() string {
	return fmt.Sprintf("a subscriber's queue, bound to %s on %s, refuses events, because it is full or has no leader: find it with `rabbitmqctl list_queues name messages arguments policy`, then drain or delete it",
		e.Events[0].Key, e.Exchange)
}

type publisher struct {
	*link
	endSession context.CancelCauseFunc // the next one declares everything again
	blocked    atomic.Bool
	outlet     atomic.Pointer[outlet]
}

// An outlet is the channel that messages are published on.
type outlet struct {
	*amqp.Channel
	returned chan amqp.Return // work that found no queue
	openedAt time.Time
	retired  atomic.Bool
}

func (p *publisher) openOutlet() error {
	channel, err := p.connection.Channel()
	if err != nil {
		return err
	}
	closed := channel.NotifyClose(make(chan *amqp.Error, 1))
	go func() {
		if err := <-closed; err != nil {
			p.endSession(err)
		}
	}()
	if err := channel.Confirm(false); err != nil {
		return err
	}
	p.outlet.Store(&outlet{Channel: channel, returned: channel.NotifyReturn(make(chan amqp.Return, 1024)), openedAt: time.Now()})
	return nil
}

// replace gives up a channel that has refused a message. One that first met a queue during the election of its
// leader can go on refusing that queue's messages for as long as the old leader is away.
func (p *publisher) replace(o *outlet) {
	if time.Since(o.openedAt) < time.Second || !o.retired.CompareAndSwap(false, true) {
		return
	}
	if err := p.openOutlet(); err != nil {
		p.endSession(err)
	}
	time.AfterFunc(confirmTimeout, func() { _ = o.Close() }) // by then nobody waits for its confirmations
}

func newPublisher(l *link, endSession context.CancelCauseFunc, log *slog.Logger) (*publisher, error) {
	p := &publisher{link: l, endSession: endSession}
	alarms := l.connection.NotifyBlocked(make(chan amqp.Blocking))
	go func() {
		for alarm := range alarms {
			p.blocked.Store(alarm.Active)
			if alarm.Active {
				log.Warn("RabbitMQ blocks publishing; orders are still taken", "reason", alarm.Reason)
			} else {
				log.Info("RabbitMQ takes messages again")
			}
		}
	}()
	return p, p.openOutlet()
}

func (b *Broker) ready() (*publisher, error) {
	switch p := b.publisher.Load(); {
	case p == nil:
		return nil, ErrDown
	case p.blocked.Load():
		return nil, ErrBlocked
	default:
		return p, nil
	}
}

// Err returns why a message could not be sent just now, or nil.
func (b *Broker) Err() error {
	_, err := b.ready()
	return err
}

// Publish returns nil when the broker has confirmed every message. After an error, any of them may have been sent.
func (b *Broker) Publish(ctx context.Context, messages ...Message) error {
	return b.call(ctx, func(p *publisher) error { return p.send(b.names, messages) })
}

// Parked counts the messages that could not be handled.
func (b *Broker) Parked(ctx context.Context) (int, error) {
	count := make(chan int, 1)
	err := b.call(ctx, func(p *publisher) error {
		queue, err := p.channel.QueueDeclarePassive(b.names.parked(), true, false, false, false, nil)
		count <- queue.Messages
		return err
	})
	if err != nil {
		return 0, err
	}
	return <-count, nil
}

// call bounds the wait for the broker, which the client library does not.
func (b *Broker) call(ctx context.Context, request func(*publisher) error) error {
	p, err := b.ready()
	if err != nil {
		return err
	}
	answer := make(chan error, 1)
	go func() { answer <- request(p) }()
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(confirmTimeout):
		if p.blocked.Load() {
			return ErrBlocked // keep the connection: it will say when the alarm is over
		}
		p.endSession(errUnconfirmed)
		return errUnconfirmed
	}
}

func (p *publisher) send(to names, messages []Message) error {
	o := p.outlet.Load()
	confirms := make([]*amqp.DeferredConfirmation, len(messages))
	for i, m := range messages {
		// An event needs no subscriber, but work needs its queue.
		exchange, key, mandatory := to.events(), m.Key, false
		if m.Key == "" {
			exchange, key, mandatory = "", to.delay(m.Wait), true
		}
		var err error
		confirms[i], err = o.PublishWithDeferredConfirm(exchange, key, mandatory, false, amqp.Publishing{
			DeliveryMode: amqp.Persistent, ContentType: "application/json", MessageId: m.ID, Type: m.Key, Body: m.Body,
		})
		if err != nil {
			return err
		}
	}
	var refused []Message
	for i, confirm := range confirms {
		if confirm.Wait() {
			continue
		}
		p.replace(o)
		if messages[i].Key == "" || o.IsClosed() {
			return errors.New("RabbitMQ did not take a message")
		}
		refused = append(refused, messages[i])
	}
	if len(o.returned) > 0 {
		p.endSession(errNoQueue)
		return errNoQueue
	}
	if len(refused) > 0 {
		return &RefusedError{to.events(), refused}
	}
	return nil
}
