//go:build linux

package faults

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/test/support/testenv"
)

// An event is a message of the events exchange, as another system would read it.
type event struct {
	Key              string            `json:"-"`
	OrderNo          string            `json:"order_no"`
	Buyer            string            `json:"buyer"`
	Items            []shop.Item       `json:"items"`
	Total            int64             `json:"total"`
	PaymentReference string            `json:"payment_reference"`
	CancelReason     shop.CancelReason `json:"cancel_reason"`
	At               millis.Time       `json:"at"`
}

func eventOf(order shop.Order) event {
	return event{"order." + string(order.Status), order.No, order.Buyer, asPlaced(order.Items), order.Total, order.PaymentReference, order.CancelReason, max(order.PaidAt, order.CancelledAt)}
}

type amendmentID struct{ key, orderNo, id string }

// A subscriber is another system, with a durable queue that it binds again whenever it connects.
type subscriber struct {
	url, namespace string

	mu      sync.Mutex
	events  map[string][]event // by order number
	amended map[amendmentID]shop.Amendment
	bound   millis.Time // when it last bound its queue
}

func subscribe(t *testing.T, namespace string) *subscriber {
	s := &subscriber{url: testenv.RabbitMQ(t), namespace: namespace, events: map[string][]event{}, amended: map[amendmentID]shop.Amendment{}}
	var listening sync.WaitGroup
	listening.Go(func() {
		for sleep(t.Context(), retryPause) {
			_ = withChannel(s.url, func(channel *amqp.Channel) error { return s.listen(t.Context(), channel) }) // the broker comes and goes
		}
	})
	t.Cleanup(func() {
		listening.Wait()
		testenv.Must(t, withChannel(s.url, func(channel *amqp.Channel) error {
			_, err := channel.QueueDelete(s.queue(), false, false, false)
			return err
		}))
	})
	s.awaitBinding(t, 0)
	time.Sleep(2 * time.Second) // RabbitMQ 3.10 never recovers a quorum queue if it is killed within about a second of making it
	return s
}

func (s *subscriber) queue() string { return s.namespace + "-warehouse" }

func (s *subscriber) listen(ctx context.Context, channel *amqp.Channel) error {
	exchange := s.namespace + ".events"
	_, err := channel.QueueDeclare(s.queue(), true, false, false, false, amqp.Table{"x-queue-type": "quorum"})
	if err = errors.Join(err, channel.ExchangeDeclare(exchange, amqp.ExchangeTopic, true, false, false, false, nil),
		channel.QueueBind(s.queue(), "#", exchange, false, nil)); err != nil {
		return err
	}
	s.mu.Lock()
	s.bound = now()
	s.mu.Unlock()
	deliveries, err := channel.ConsumeWithContext(ctx, s.queue(), "", false, false, false, false, nil)
	if err != nil {
		return err
	}
	for delivery := range deliveries {
		e, a := event{Key: delivery.RoutingKey}, shop.Amendment{}
		if err := errors.Join(json.Unmarshal(delivery.Body, &e), json.Unmarshal(delivery.Body, &a)); err != nil {
			return err
		}
		if strings.HasPrefix(e.Key, "order.") {
			s.add(e)
		} else {
			s.addAmendment(e.Key, a)
		}
		if err := delivery.Ack(false); err != nil {
			return err
		}
	}
	return nil
}

func (s *subscriber) add(e event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.events[e.OrderNo] = append(s.events[e.OrderNo], e)
}

func (s *subscriber) addAmendment(key string, a shop.Amendment) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.amended[amendmentID{key, a.OrderNo, a.ID}] = a
}

func (s *subscriber) amendments() map[amendmentID]shop.Amendment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.amended)
}

func (s *subscriber) eventsOf(orderNo string) []event {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.events[orderNo]
}

func (s *subscriber) awaitBinding(t *testing.T, after millis.Time) (bound millis.Time) {
	t.Helper()
	testenv.Eventually(t, "the subscriber has bound its queue", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		bound = s.bound
		return bound > after
	})
	return bound
}

func withChannel(url string, use func(*amqp.Channel) error) error {
	connection, err := amqp.Dial(url)
	if err != nil {
		return err
	}
	defer connection.Close()
	channel, err := connection.Channel()
	if err != nil {
		return err
	}
	return use(channel)
}
