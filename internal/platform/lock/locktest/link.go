package locktest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/rs/zerolog"
)

// A Link is one process's network, which a test can break.
type Link struct {
	tb testing.TB

	mu      sync.Mutex
	proxies map[string]*toxiproxy.Proxy // by the server's address
}

// NewLink returns a working link that is cut when the test ends.
func NewLink(tb testing.TB) *Link {
	l := &Link{tb: tb, proxies: map[string]*toxiproxy.Proxy{}}
	tb.Cleanup(l.Cut)
	return l
}

// Route returns the address that reaches a server through the link.
func (l *Link) Route(address string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.proxies[address] == nil {
		server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
		l.proxies[address] = toxiproxy.NewProxy(server, address, "127.0.0.1:0", address)
		if err := l.proxies[address].Start(); err != nil {
			l.tb.Error(err)
		}
	}
	return l.proxies[address].Listen
}

// Cut closes every connection, and refuses new ones.
func (l *Link) Cut() { l.each((*toxiproxy.Proxy).Stop) }

// DropRequests silently discards what is sent to the servers.
func (l *Link) DropRequests() { l.drop("upstream") }

// DropAnswers silently discards what the servers send back.
func (l *Link) DropAnswers() { l.drop("downstream") }

// DropAnswersFrom is DropAnswers from the first request that mentions text, which must be unique to the test.
// Whatever a client asks before that, to connect or to check on its server, is still answered.
func (l *Link) DropAnswersFrom(text string) {
	registerTripwire()
	trips.Store(text, l.DropAnswers)
	l.add(fmt.Sprintf(`{"type": "tripwire", "stream": "upstream", "attributes": {"text": %q}}`, text))
}

// Heal ends the dropping, and closes the connections that suffered from it.
func (l *Link) Heal() {
	l.each(func(proxy *toxiproxy.Proxy) { proxy.Toxics.ResetToxics(context.Background()) })
}

func (l *Link) drop(stream string) { l.add(`{"type": "timeout", "stream": "` + stream + `"}`) }

func (l *Link) add(toxic string) {
	l.each(func(proxy *toxiproxy.Proxy) {
		if _, err := proxy.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
			l.tb.Error(err)
		}
	})
}

func (l *Link) each(change func(*toxiproxy.Proxy)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, proxy := range l.proxies {
		change(proxy)
	}
}
