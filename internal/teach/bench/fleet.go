package bench

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-json-experiment/json"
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

// startFleet returns a fleet to stop, even with an error. It cannot be interrupted: a table or a queue
// that a server is still making would appear after the scratch data was removed.
func startFleet(ctx context.Context, options app.Options, instances int) (*fleet, error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	f := &fleet{cancel: cancel}
	for range instances {
		a, err := app.New(ctx, options)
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
		if err := s.awaitDependencies(ctx); err != nil {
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

// awaitDependencies waits for the broker too. Orders would be taken without it, and too cheaply.
func (s site) awaitDependencies(ctx context.Context) error {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		readiness, err := s.readiness()
		for _, name := range slices.Sorted(maps.Keys(readiness.Dependencies)) {
			if readiness.Dependencies[name] != "up" {
				err = fmt.Errorf("%s is configured, but does not answer: start it, or take it out of the settings", name)
			}
		}
		return struct{}{}, err
	}, backoff.WithBackOff(backoff.NewConstantBackOff(retryPause)), backoff.WithMaxElapsedTime(readyTimeout))
	return err
}

func (s site) readiness() (readiness api.Readiness, err error) {
	c := newClient(s)
	defer c.close()
	a, err := c.send(get("/readyz", ""))
	if err != nil {
		return readiness, fmt.Errorf("cannot reach %s: %w", s.url, err)
	}
	if json.Unmarshal(a.body, &readiness) != nil || len(readiness.Dependencies) == 0 {
		return readiness, fmt.Errorf("%s is not Lockstock: it answered /readyz with %d, and named no dependencies", s.url, a.status)
	}
	return readiness, nil
}
