package lab

import (
	"crypto/tls"
	"fmt"

	amqp "github.com/rabbitmq/amqp091-go"
)

// dialRabbitMQ opens the channel that a lesson's own publishers and consumers share.
func (s *stage) dialRabbitMQ() {
	options := s.scratch.Options
	connection, err := amqp.DialTLS(options.AMQPURL, &tls.Config{RootCAs: got(options.RootCAs())})
	if err != nil {
		must(fmt.Errorf("cannot use RabbitMQ: start it, or change LOCKSTOCK_AMQP_URL (%w)", err))
	}
	s.closers = append(s.closers, connection.Close)
	s.rabbitMQ = got(connection.Channel())
	must(s.rabbitMQ.Confirm(false))
}

// publish makes a step of sending a message, since the client library has no hooks.
func (a *actor) publish(command string, send func() error) {
	var err error
	must(a.perform(call{kind: publish, command: command}, func() reply {
		if err = send(); err != nil {
			return reply{result: "error: " + err.Error()}
		}
		return reply{result: "confirmed"}
	}))
	must(err)
}
