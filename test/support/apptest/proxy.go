package apptest

import (
	"net/url"
	"strings"
	"testing"

	toxiproxy "github.com/Shopify/toxiproxy/v2"
	"github.com/go-sql-driver/mysql"
	"github.com/rs/zerolog"

	"lockstock/test/support/testenv"
)

// Proxy stands between an instance and a server, so that a test can take the server away from that instance alone.
type Proxy struct {
	*toxiproxy.Proxy
	tb testing.TB
}

// NewProxy forwards a free port on loopback to the address.
func NewProxy(tb testing.TB, address string) *Proxy {
	tb.Helper()
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	p := &Proxy{toxiproxy.NewProxy(server, testenv.Name(), "127.0.0.1:0", address), tb}
	p.Up()
	tb.Cleanup(p.Down)
	return p
}

// ProxyURL returns a proxy for the server at a Redis or AMQP URL, and the URL that goes through it.
func ProxyURL(tb testing.TB, serverURL string) (*Proxy, string) {
	tb.Helper()
	parsed, err := url.Parse(serverURL)
	testenv.Must(tb, err)
	p := NewProxy(tb, parsed.Host)
	parsed.Host = p.Listen
	return p, parsed.String()
}

// ProxyDSN is [ProxyURL] for MySQL.
func ProxyDSN(tb testing.TB, dsn string) (*Proxy, string) {
	tb.Helper()
	config, err := mysql.ParseDSN(dsn)
	testenv.Must(tb, err)
	p := NewProxy(tb, config.Addr)
	config.Addr = p.Listen
	return p, config.FormatDSN()
}

// Down cuts every connection and refuses new ones.
func (p *Proxy) Down() { p.Stop() }

// Up accepts connections again, on the same port.
func (p *Proxy) Up() {
	p.tb.Helper()
	testenv.Must(p.tb, p.Start())
}

// Poison adds a toxic, given as toxiproxy's JSON, and returns its cure.
func (p *Proxy) Poison(toxic string) (cure func()) {
	p.tb.Helper()
	added, err := p.Toxics.AddToxicJson(strings.NewReader(toxic))
	testenv.Must(p.tb, err)
	return func() { testenv.Must(p.tb, p.Toxics.RemoveToxic(p.tb.Context(), added.Name)) }
}
