package lab

import (
	"crypto/tls"
	"fmt"

	"lockstock/internal/teach/lab/tap"

	amqp "github.com/rabbitmq/amqp091-go"
)

// dialRabbitMQ opens the channel that a lesson's own publishers and consumers share.
func (s *Scheduler) dialRabbitMQ() {
	options := s.Scratch.Options
	connection, err := amqp.DialTLS(options.AMQPURL, &tls.Config{RootCAs: Get(options.RootCAs())})
	if err != nil {
		Must(fmt.Errorf("cannot use RabbitMQ: start it, or change LOCKSTOCK_AMQP_URL (%w)", err))
	}
	s.closers = append(s.closers, connection.Close)
	s.RabbitMQ = Get(connection.Channel())
	Must(s.RabbitMQ.Confirm(false))
}

// Publish makes a step of sending a message, since the client library has no hooks.
func (a *Actor) Publish(command string, send func() error) {
	var err error
	Must(a.intercept(tap.Call{Kind: tap.Publish, Command: command}, func() tap.Reply {
		if err = send(); err != nil {
			return tap.Reply{Result: "error: " + err.Error()}
		}
		return tap.Reply{Result: "confirmed"}
	}))
	Must(err)
}
