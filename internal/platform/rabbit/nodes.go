package rabbit

import (
	"crypto/x509"
	"net/url"

	amqp "github.com/rabbitmq/amqp091-go"
)

// A node is one server of a cluster.
type node struct{ address, url string }

// nodesOf returns the URL's own host, and one more node for each ?addr=host:port, with the same login and options.
func nodesOf(amqpURL string) []node {
	parsed, err := url.Parse(amqpURL)
	if err != nil {
		return []node{{url: amqpURL}} // dialling reports it
	}
	nodes := []node{{parsed.Host, amqpURL}}
	for _, address := range parsed.Query()["addr"] {
		parsed.Host = address
		nodes = append(nodes, node{address, parsed.String()})
	}
	return nodes
}

// dialAny connects to the first node that answers.
func dialAny(nodes []node, rootCAs *x509.CertPool) (l *link, err error) {
	for _, n := range nodes {
		if l, err = dial(n, rootCAs); err == nil {
			break
		}
	}
	return l, err
}

// Dial returns a plain connection to the first of the URL's nodes that answers.
func Dial(amqpURL string, rootCAs *x509.CertPool) (*amqp.Connection, error) {
	l, err := dialAny(nodesOf(amqpURL), rootCAs)
	if err != nil {
		return nil, err
	}
	return l.connection, nil
}
