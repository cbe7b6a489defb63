package rabbit

import (
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// RabbitMQ expires only the message at the head of a queue, so each delay queue has one TTL. The TTLs double
// from 250 ms to 17 minutes. A message waits in the longest delay queue that fits the time left, is dead-lettered
// to the work queue, and is delayed again until it is due.
const (
	shortestDelay = 250 * time.Millisecond
	longestDelay  = shortestDelay << 12
	// deliveryLimit moves a message that keeps crashing its consumer to the dead-letter queue, "parked".
	deliveryLimit = 20
)

func delayFor(wait time.Duration) time.Duration {
	ttl := longestDelay
	for ttl > wait && ttl > shortestDelay {
		ttl /= 2
	}
	return ttl
}

// names are the exchange and queues of one namespace.
type names string

func (n names) events() string { return string(n) + ".events" }
func (n names) work() string   { return string(n) + ".work" }
func (n names) parked() string { return string(n) + ".parked" }

// delay is the queue in which a message starts to wait.
func (n names) delay(wait time.Duration) string {
	if wait <= 0 {
		return n.work()
	}
	return fmt.Sprintf("%s.delay.%dms", n, delayFor(wait).Milliseconds())
}

func (n names) queues() map[string]amqp.Table {
	// Dead-lettering loses no message only on a quorum queue with this strategy and this overflow.
	deadLetteringTo := func(queue, when string, limit int64) amqp.Table {
		return amqp.Table{
			"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish",
			"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue, when: limit,
		}
	}
	queues := map[string]amqp.Table{
		n.parked(): {"x-queue-type": "quorum"},
		n.work():   deadLetteringTo(n.parked(), "x-delivery-limit", deliveryLimit),
	}
	for ttl := shortestDelay; ttl <= longestDelay; ttl *= 2 {
		queues[n.delay(ttl)] = deadLetteringTo(n.work(), "x-message-ttl", ttl.Milliseconds())
	}
	return queues
}

func (n names) declare(channel *amqp.Channel) error {
	if err := channel.ExchangeDeclare(n.events(), amqp.ExchangeTopic, true, false, false, false, nil); err != nil {
		return err
	}
	for queue, arguments := range n.queues() {
		if _, err := channel.QueueDeclare(queue, true, false, false, false, arguments); err != nil {
			return err
		}
	}
	return nil
}

// DeleteAll removes the namespace's exchange and queues, with their messages. It is for scratch data.
func (b *Broker) DeleteAll() error {
	l, err := dialAny(b.nodes, b.rootCAs)
	if err != nil {
		return err
	}
	defer l.cut()
	err = l.channel.ExchangeDelete(b.names.events(), false, false)
	for queue := range b.names.queues() {
		_, deleteErr := l.channel.QueueDelete(queue, false, false, false)
		err = errors.Join(err, deleteErr)
	}
	return errors.Join(err, l.connection.Close())
}
