package bench

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"lockstock/internal/api"
	"lockstock/internal/app"
	"lockstock/internal/platform/database"
)

// Visit runs a load against a server that is already running, on SKUs and under buyers' names of its own.
type Visit struct {
	URL      string
	Shop     app.Options // holds the server's JWTSecret, and its database if that is known
	Load     Load
	Greedy   []Greedy       // optional: a run for each
	Progress func(Progress) // optional; it is called on the goroutine of Run
}

// Check returns an [OptionError] if the visit cannot be made.
func (v Visit) Check() error {
	u, err := url.Parse(v.URL)
	plain := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
	return cmp.Or(require(plain, "url", "look like http://127.0.0.1:8080"), v.Load.check(), checkGreedy(v.Greedy, v.Load))
}

// Run returns, even with an error, the runs that finished. A failed audit is in the report, and is no error.
func (v Visit) Run(ctx context.Context) (Report, error) {
	report := Report{Load: v.Load, Machine: machine()}
	s, err := v.site()
	if err != nil {
		return report, err
	}
	for _, greedy := range eachOrNone(v.Greedy) {
		if err := v.runOne(ctx, s, greedy, &report); err != nil {
			return report, err
		}
	}
	return report, nil
}

// visitOutage is how long the shop may be unable to take orders before the visit ends. A restart or a quick failover fits.
const visitOutage = 5 * time.Second

func (v Visit) runOne(ctx context.Context, s site, greedy *Greedy, report *Report) error {
	name := runName(v.URL, greedy)
	tell := report.reporter(v.Progress, name)
	tell(v.Load.progress(Preparing, Result{}))
	c, err := newCrowd(v.Load, greedy, []site{s}, v.Shop.JWTSecret)
	if err != nil {
		return err
	}
	defer c.disconnect()
	if report.Engines, err = c.preflight(ctx, s); err != nil {
		return err
	}

	// A greedy buyer can make a shop that is running look stopped.
	shopUp := context.WithoutCancel(ctx)
	if greedy == nil {
		var stopWatching func()
		shopUp, stopWatching = watch(shopUp, visitOutage, func(context.Context) error {
			_, err := s.ready()
			return err
		})
		defer stopWatching()
	}
	ctx, release := untilEither(ctx, shopUp)
	defer release()
	defer context.AfterFunc(shopUp, c.disconnect)()

	var t *tally
	result, err := c.measure(ctx, tell)
	if err == nil {
		t, err = c.tally(ctx)
	}
	cleanUpErr := c.cleanUp(shopUp)
	if shopUp.Err() != nil {
		err = nil // cleanUpErr has the same cause, and says what is left
	}
	if err := errors.Join(err, cleanUpErr); err != nil {
		return err
	}
	if source, engine, unusable := v.databaseWith(ctx, c.skus[0]); unusable != nil {
		t.verdict.Why, err = unusable.Error(), t.balance(ctx, c)
	} else {
		report.Engines = slices.DeleteFunc(report.Engines, func(e Engine) bool { return e.Name == "mysql" || e.Name == "sqlite" })
		report.Engines, err = append([]Engine{engine}, report.Engines...), t.audit(ctx, source)
	}
	if err != nil {
		return err
	}
	result.Name, result.Audit = name, t.verdict
	report.finish(result, tell)
	return nil
}

func (v Visit) site() (s site, err error) {
	if err := v.Check(); err != nil {
		return s, err
	}
	if s.url, err = url.Parse(v.URL); err == nil && s.url.Scheme == "https" {
		s.tls = &tls.Config{}
		s.tls.RootCAs, err = v.Shop.RootCAs()
	}
	return s, err
}

// ready fails unless the shop could take an order.
func (s site) ready() (api.Readiness, error) {
	readiness, err := s.readiness()
	if err == nil && !readiness.Ready {
		err = fmt.Errorf("%s is not ready: %w", s.url, cmp.Or(dependenciesDown(readiness), errors.New("see its /readyz")))
	}
	return readiness, err
}

// preflight finds out, before anything is stored, what the server runs on and whether it accepts our JWTs.
func (c *crowd) preflight(ctx context.Context, s site) (engines []Engine, err error) {
	readiness, err := s.ready()
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(readiness.Dependencies)) {
		if readiness.Dependencies[name] == "up" {
			engines = append(engines, Engine{Name: name})
		}
	}
	a, err := c.buyers[0].mustSucceed(ctx, get("/v1/skus?limit=1", c.admin))
	if a.status == http.StatusUnauthorized {
		err = fmt.Errorf("%s signs JWTs with another secret: set its LOCKSTOCK_JWT_SECRET, or for a demo give its --data", s.url)
	}
	return engines, err
}

// cleanUp takes the SKUs off sale first, so that no order can follow those that it then cancels.
func (c *crowd) cleanUp(ctx context.Context) error {
	err := c.forEach(ctx, c.skus, func(ctx context.Context, over *client, sku string) error {
		a, err := over.mustSucceed(ctx, takeOffSale(c.admin, sku))
		if a.status == http.StatusNotFound { // the run ended before it was made
			return nil
		}
		return err
	})
	if err == nil {
		err = c.cancelAll(ctx)
	}
	if err != nil {
		return fmt.Errorf("%w. It could not be cleaned up: %s and the SKUs numbered after it may be on sale, with pending orders", err, c.skus[0])
	}
	return nil
}

// cancelAll cancels the buyers' pending orders, and empties their carts.
func (c *crowd) cancelAll(ctx context.Context) error {
	var jwts []string
	for _, a := range c.accounts {
		jwts = append(jwts, a.jwts...)
	}
	var (
		mu       sync.Mutex
		requests []request // sent afterwards, so that all the connections share a greedy buyer's
	)
	add := func(r request) {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, r)
	}
	err := c.forEach(ctx, jwts, func(ctx context.Context, over *client, jwt string) error {
		cart, err := decode[page[line]](over.mustSucceed(ctx, get("/v1/cart", jwt)))
		if err != nil {
			return err
		}
		for _, line := range cart.Items {
			add(deleteCartLine(jwt, line.SKU))
		}
		return over.eachOrder(ctx, jwt, "&status=pending", func(order storedOrder) { add(cancelOrder(jwt, order.No)) })
	})
	if err != nil {
		return err
	}
	return c.forEach(ctx, requests, func(ctx context.Context, over *client, r request) error {
		_, err := over.mustSucceed(ctx, r)
		return err
	})
}

// databaseWith returns the configured database if it holds the SKU. Auditing another shop's would prove nothing.
func (v Visit) databaseWith(ctx context.Context, sku string) (source database.Options, engine Engine, err error) {
	if source, err = v.Shop.DatabaseOptions(); err != nil {
		return source, engine, err
	}
	s, err := database.Open(ctx, source)
	if err != nil {
		return source, engine, err
	}
	defer s.Close()
	var found int
	if s.DB.WithContext(ctx).Raw("SELECT COUNT(*) FROM {skus} WHERE sku = ?", sku).Scan(&found); found == 0 {
		return source, engine, errors.New("the configured database is not this server's")
	}
	return source, databaseEngine(ctx, s), nil
}
