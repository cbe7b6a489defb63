// Package rabbit delays messages and publishes events through RabbitMQ.
//
// A message that [Broker.Publish] reports as sent has been confirmed, and is delivered at least once while
// the broker keeps its data. When the broker is down or blocks publishing, Publish fails promptly,
// and [Broker.Run] reconnects for as long as it takes, to each node of a cluster in turn.
package rabbit

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"sync/atomic"
	"time"

	"lockstock/internal/platform/failurelog"

	"github.com/cenkalti/backoff/v7"
	amqp "github.com/rabbitmq/amqp091-go"
)

const (
	dialTimeout = 3 * time.Second
	heartbeat   = 4 * time.Second // a silent broker is given up after three halves of this
	// setupTimeout leaves a node that sends heartbeats and cannot declare queues, as one that is cut off from its cluster.
	setupTimeout = 10 * time.Second
)

// Why a message cannot be sent just now.
var (
	ErrDown    = errors.New("not connected to RabbitMQ")
	ErrBlocked = errors.New("RabbitMQ blocks publishing: it is short of memory or disk")

	errSilent      = errors.New("RabbitMQ did not answer in time")
	errUnconfirmed = errors.New("RabbitMQ does not confirm: it has fallen silent, or one of its queues is dead")
	errNoQueue     = errors.New("a queue is missing from RabbitMQ")
)

// Broker is the connection to RabbitMQ, while there is one.
type Broker struct {
	nodes     []node
	rootCAs   *x509.CertPool
	names     names
	log       *slog.Logger
	publisher atomic.Pointer[publisher]
	failures  *failurelog.Log // of the work that it consumes
}

// New connects to nothing yet.
func New(url string, rootCAs *x509.CertPool, namespace string, log *slog.Logger) *Broker {
	return &Broker{nodes: nodesOf(url), rootCAs: rootCAs, names: names(namespace), log: log, failures: failurelog.New(log, "consume")}
}

// Run stays connected, and hands the work queue's messages to handle, until ctx ends.
func (b *Broker) Run(ctx context.Context, handle Handler) {
	pause := backoff.NewExponentialBackOff()
	pause.InitialInterval, pause.MaxInterval = 50*time.Millisecond, time.Second
	warned := false
	for turn := 0; ctx.Err() == nil; turn++ {
		n := b.nodes[turn%len(b.nodes)]
		err := b.session(ctx, n, handle, func() {
			b.log.Info("connected to RabbitMQ", "address", n.address)
			pause.Reset()
			warned = false
		})
		if !warned && ctx.Err() == nil {
			b.log.Warn("no connection to RabbitMQ: start it, or check LOCKSTOCK_AMQP_URL; orders are still taken", "address", n.address, "error", err)
			warned = true
		}
		sleep(ctx, pause.NextBackOff())
	}
}

// session lasts until either connection fails. There are two, because an alarm blocks the whole
// of a connection that publishes, its acknowledgements included.
func (b *Broker) session(ctx context.Context, n node, handle Handler, connected func()) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	setup := time.AfterFunc(setupTimeout, func() { end(errSilent) })
	defer setup.Stop()
	var links [2]*link
	for i := range links {
		l, err := dial(n, b.rootCAs)
		if err != nil {
			return err
		}
		context.AfterFunc(ctx, l.cut)
		closed := l.channel.NotifyClose(make(chan *amqp.Error, 1))
		go func() { end(cmp.Or(<-closed, amqp.ErrClosed)) }()
		links[i] = l
	}
	if err := b.names.declare(links[0].channel); err != nil {
		return err
	}
	p, err := newPublisher(links[0], end, b.log)
	if err != nil {
		return err
	}
	setup.Stop()
	b.publisher.Store(p)
	defer b.publisher.Store(nil)
	connected()
	return errors.Join(b.consume(ctx, links[1].channel, handle), context.Cause(ctx))
}

// A link is a connection with its first channel.
type link struct {
	socket     net.Conn
	connection *amqp.Connection
	channel    *amqp.Channel
}

// cut closes the socket. A polite close would wait for a broker that may never answer.
func (l *link) cut() { _ = l.socket.Close() }

func dial(n node, rootCAs *x509.CertPool) (*link, error) {
	l := &link{}
	config := amqp.Config{Heartbeat: heartbeat, Dial: func(network, address string) (net.Conn, error) {
		var err error
		l.socket, err = amqp.DefaultDial(dialTimeout)(network, address)
		return l.socket, err
	}}
	var err error
	if config.TLSClientConfig, err = tlsConfig(n.url, rootCAs); err != nil {
		return nil, err
	}
	if l.connection, err = amqp.DialConfig(n.url, config); err == nil {
		l.channel, err = l.connection.Channel()
	}
	if err != nil && l.socket != nil {
		l.cut()
	}
	return l, err
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
