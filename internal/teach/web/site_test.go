package web_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"

	"lockstock/internal/teach/web"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A site is the pages and the sample shop, behind a proxy that can break chosen requests.
type site struct {
	apptest.Site // its URL is the proxy's

	mu     sync.Mutex
	faults map[string]fault    // by the pattern of an http.ServeMux
	bodies map[string][]string // of the requests so far, by method and path
}

// onEachEngine runs a test on the embedded engines and on the real servers.
func onEachEngine(t *testing.T, test func(*testing.T, *site)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { test(t, embeddedSite(t)) })
	t.Run("servers", func(t *testing.T) { test(t, siteOnServers(t)) })
}

// embeddedSite is `lockstock demo`, with these settings as NAME=value.
func embeddedSite(t *testing.T, settings ...string) *site {
	t.Helper()
	return behindProxy(t, apptest.Demo(t, t.TempDir(), settings...).Site)
}

// siteOnServers runs the lessons, the race and also the shop on the real servers. `demo --servers` keeps its shop embedded.
func siteOnServers(t *testing.T) *site {
	t.Helper()
	settings := apptest.Servers(t)
	shop := apptest.NewShop(t, settings).Start()
	testenv.Must(t, shop.App.LoadSample(t.Context()))
	settings.AMQPURL, settings.ZooKeeper = testenv.RabbitMQ(t), testenv.ZooKeeper(t)
	pages := httptest.NewServer(web.New(t.Context(), web.Options{API: shop.App.Handler, Secret: shop.Secret, Lab: settings}))
	t.Cleanup(pages.Close)
	return behindProxy(t, apptest.NewSite(t, pages.URL, shop.Secret))
}

func behindProxy(t *testing.T, target apptest.Site) *site {
	t.Helper()
	address, err := url.Parse(target.URL)
	testenv.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(address)
	forward.Transport = target.HTTP.Transport
	forward.ErrorHandler = func(w http.ResponseWriter, r *http.Request, _ error) { dropRequest(w, r, nil) }

	s := &site{faults: map[string]fault{}, bodies: map[string][]string{}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // it fails when the page has gone
		r.Body = io.NopCloser(bytes.NewReader(body))
		s.admit(r, string(body), forward).ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	s.Site = apptest.NewSite(t, proxy.URL, target.Secret)
	return s
}

// admit records a request, and returns what is to answer it.
func (s *site) admit(r *http.Request, body string, forward http.Handler) http.Handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	route := r.Method + " " + r.URL.Path
	s.bodies[route] = append(s.bodies[route], body)
	broken := http.NewServeMux()
	for pattern, f := range s.faults {
		broken.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { f(w, r, forward) })
	}
	if handler, pattern := broken.Handler(r); s.faults[pattern] != nil {
		return handler
	}
	return forward
}

// received returns the bodies of the requests so far to a route such as "POST /v1/orders".
func (s *site) received(route string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.bodies[route]
}

// inject applies a fault to the requests that match a pattern such as "POST /v1/orders/{no}/payment", until repair is called.
// A fault on one request alone would not do: Chromium sends a request again by itself when a reused connection closes.
func (s *site) inject(pattern string, f fault) (repair func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[pattern] = f
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.faults, pattern)
	}
}
