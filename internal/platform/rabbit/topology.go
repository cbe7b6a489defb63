package rabbit

import (
	"errors"
	"fmt"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"
)

// RabbitMQ expires only the message at the head of a queue, so each queue has one TTL: a rung of a ladder
// that doubles from 250 ms to 17 minutes. A message waits on the longest rung within the time left,
// drops into the work queue, and climbs on again until it is due.
const (
	shortestRung = 250 * time.Millisecond
	longestRung  = shortestRung << 12
	// deliveryLimit parks a message that keeps taking its consumer down with it.
	deliveryLimit = 20
)

func rungFor(wait time.Duration) time.Duration {
	rung := longestRung
	for rung > wait && rung > shortestRung {
		rung /= 2
	}
	return rung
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
	return fmt.Sprintf("%s.delay.%dms", n, rungFor(wait).Milliseconds())
}

func (n names) queues() map[string]amqp.Table {
	// Dead-lettering loses no message only on a quorum queue with this strategy and this overflow.
	droppingInto := func(queue, when string, limit int64) amqp.Table {
		return amqp.Table{
			"x-queue-type": "quorum", "x-dead-letter-strategy": "at-least-once", "x-overflow": "reject-publish",
			"x-dead-letter-exchange": "", "x-dead-letter-routing-key": queue, when: limit,
		}
	}
	queues := map[string]amqp.Table{
		n.parked(): {"x-queue-type": "quorum"},
		n.work():   droppingInto(n.parked(), "x-delivery-limit", deliveryLimit),
	}
	for rung := shortestRung; rung <= longestRung; rung *= 2 {
		queues[n.delay(rung)] = droppingInto(n.work(), "x-message-ttl", rung.Milliseconds())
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
	l, err := b.dial()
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
