package rabbit

import (
	"context"
	"errors"
	"sync"
	"time"

	"lockstock/internal/platform/panics"

	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	consumers  = 4
	retryPause = time.Second
)

// ErrMalformed is a [Handler]'s word for a message that will never make sense. It goes to the dead-letter queue.
var ErrMalformed = errors.New("malformed message")

// Handler does a message's work, or says how long it is until that is due. A message can arrive twice.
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
				// Kept, not sent back: each redelivery would count towards its delivery limit.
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
	var wait time.Duration
	err := panics.Catch(func() (err error) {
		wait, err = handle(ctx, delivery.Body)
		return err
	})
	if errors.Is(err, ErrMalformed) {
		b.log.Error("parked a message", "queue", b.names.parked(), "error", err)
		return delivery.Reject(false)
	}
	if ctx.Err() == nil {
		b.failures.Report(err)
	}
	if err != nil {
		wait = retryPause // in a delay queue, where it holds up no other message
	}
	if wait > 0 {
		if err := b.Publish(ctx, Message{Wait: wait, Body: delivery.Body}); err != nil {
			return err
		}
	}
	return delivery.Ack(false)
}
