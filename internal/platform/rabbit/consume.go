package rabbit

import (
	"context"
	"errors"
	"sync"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	consumers  = 4
	retryPause = time.Second
	// warningGap keeps an outage of the database from costing a log line for each try of each message.
	warningGap = time.Minute
)

// ErrMalformed is a [Handler]'s word for a message that will never make sense. It is parked.
var ErrMalformed = errors.New("malformed message")

// Handler does a message's work, or says how long it is until that is due. It must take duplicates in its stride.
type Handler func(ctx context.Context, body []byte) (wait time.Duration, err error)

func (b *Broker) consume(ctx context.Context, channel *amqp.Channel, handle Handler) error {
	if err := channel.Qos(8*consumers, 0, false); err != nil {
		return err
	}
	deliveries, err := channel.Consume(b.names.work(), "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	var working sync.WaitGroup
	for range consumers {
		working.Go(func() {
			for delivery := range deliveries {
				// Kept in hand, not sent back: each redelivery would count towards parking it.
				for ctx.Err() == nil && b.settle(ctx, delivery, handle) != nil {
					sleep(ctx, retryPause)
				}
			}
		})
	}
	working.Wait()
	return nil
}

// settle acknowledges a delivery only once its work is done or its next wait is confirmed.
func (b *Broker) settle(ctx context.Context, delivery amqp.Delivery, handle Handler) error {
	wait, err := handle(ctx, delivery.Body)
	if errors.Is(err, ErrMalformed) {
		b.log.Error("parked a message", "queue", b.names.parked(), "error", err)
		return delivery.Reject(false)
	}
	if err != nil && ctx.Err() == nil {
		b.warnNowAndThen(err)
	}
	if err != nil {
		wait = retryPause // on the ladder, where it holds up no other message
	}
	if wait > 0 {
		if err := b.Publish(ctx, Message{Wait: wait, Body: delivery.Body}); err != nil {
			return err
		}
	}
	return delivery.Ack(false)
}

func (b *Broker) warnNowAndThen(err error) {
	last := b.warnedAt.Load()
	if (last == nil || time.Since(*last) > warningGap) && b.warnedAt.CompareAndSwap(last, new(time.Now())) {
		b.log.Warn("background work fails, and is being retried", "chore", "consume", "error", err)
	}
}
