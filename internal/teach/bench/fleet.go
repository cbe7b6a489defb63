package bench

import (
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lockstock/internal/api"
	"lockstock/internal/app"
)

const readyTimeout = 20 * time.Second

// A fleet is the instances of one scratch shop, in this process, each on a loopback port.
type fleet struct {
	apps    []*app.App
	sites   []site
	cancel  context.CancelFunc
	running errgroup.Group
}

// startFleet returns a fleet to stop, even with an error. An interrupt waits for each instance to start:
// a table or a queue that a server is still making would appear after the scratch data was removed. Only the end
// of serversUp cuts that short.
func startFleet(serversUp context.Context, instances int, optionsOf func(instance int) app.Options) (*fleet, error) {
	ctx, cancel := context.WithCancel(serversUp)
	f := &fleet{cancel: cancel}
	for instance := range instances {
		a, err := app.New(ctx, optionsOf(instance))
		if err != nil {
			return f, err
		}
		f.apps = append(f.apps, a)
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return f, err
		}
		f.running.Go(func() error { return a.Run(ctx, listener) })
		s := site{url: &url.URL{Scheme: "http", Host: listener.Addr().String()}}
		f.sites = append(f.sites, s)
		if err := retryFor(ctx, readyTimeout, s.checkDependencies); err != nil {
			return f, err
		}
	}
	return f, nil
}

func (f *fleet) stop() error {
	f.cancel()
	errs := []error{f.running.Wait()}
	for _, a := range f.apps {
		errs = append(errs, a.Close())
	}
	return errors.Join(errs...)
}

// checkDependencies asks for the broker too. The shop takes orders without it, but then does less work for each.
func (s site) checkDependencies() error {
	readiness, err := s.readiness()
	return cmp.Or(err, dependenciesDown(readiness))
}

func dependenciesDown(readiness api.Readiness) error {
	down := slices.DeleteFunc(slices.Sorted(maps.Keys(readiness.Dependencies)), func(name string) bool { return readiness.Dependencies[name] == "up" })
	if len(down) == 0 {
		return nil
	}
	return fmt.Errorf("the shop cannot use %s", strings.Join(down, " and "))
}

func (s site) readiness() (readiness api.Readiness, err error) {
	c := newClient(s)
	defer c.close()
	c.http.ReadTimeout = checkTimeout
	a, err := c.send(get("/readyz", ""))
	if err != nil {
		return readiness, fmt.Errorf("cannot reach %s: %w", s.url, err)
	}
	if json.Unmarshal(a.body, &readiness) != nil || len(readiness.Dependencies) == 0 {
		return readiness, fmt.Errorf("%s is not Lockstock: it answered /readyz with %d, and named no dependencies", s.url, a.status)
	}
	return readiness, nil
}
