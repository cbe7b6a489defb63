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

	"lockstock/internal/app"
	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
)

// Visit runs a load against a server that is already running, on SKUs and under buyers' names of its own.
type Visit struct {
	URL      string
	Shop     app.Options // holds the server's JWTSecret, and its database if that is known
	Load     Load
	Progress func(Progress) // optional; it is called on the goroutine of Run
}

// Check returns an [OptionError] if the visit cannot be made.
func (v Visit) Check() error {
	u, err := url.Parse(v.URL)
	plain := err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && u.User == nil && u.RawQuery == "" && u.Fragment == ""
	return cmp.Or(require(plain, "url", "look like http://127.0.0.1:8080"), v.Load.check())
}

// Run makes the visit. A failed audit is in the report, and is no error.
func (v Visit) Run(ctx context.Context) (Report, error) {
	report := Report{Load: v.Load, Machine: machine()}
	s, err := v.site()
	if err != nil {
		return report, err
	}
	tell := reporter(v.Progress, 0, v.URL)
	tell(Progress{Phase: Preparing, Stock: v.Load.allStock()})
	c, err := newCrowd(v.Load, []site{s}, v.Shop.JWTSecret)
	if err != nil {
		return report, err
	}
	defer c.hangUp()
	if report.Engines, err = c.knock(ctx, s); err != nil {
		return report, err
	}

	var t *tally
	result, err := c.measure(ctx, tell)
	if err == nil {
		t, err = c.tally(ctx)
	}
	if err := errors.Join(err, c.leave(context.WithoutCancel(ctx))); err != nil {
		return report, err
	}
	if source, engine, unusable := v.databaseWith(ctx, c.skus[0]); unusable != nil {
		t.verdict.Why, err = unusable.Error(), t.balance(ctx, c)
	} else {
		report.Engines = slices.DeleteFunc(report.Engines, func(e Engine) bool { return e.Name == "mysql" || e.Name == "sqlite" })
		report.Engines, err = append([]Engine{engine}, report.Engines...), t.audit(ctx, source)
	}
	if err != nil {
		return report, err
	}
	result.Name, result.Audit = v.URL, t.verdict
	report.finish(c, result, tell)
	return report, nil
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

// knock finds out, before anything is stored, what the server runs on and whether it takes the bearers.
func (c *crowd) knock(ctx context.Context, s site) (engines []Engine, err error) {
	readiness, err := s.readiness()
	if err != nil {
		return nil, err
	}
	if !readiness.Ready {
		return nil, fmt.Errorf("%s is not ready: see its /readyz", s.url)
	}
	for _, name := range slices.Sorted(maps.Keys(readiness.Dependencies)) {
		if readiness.Dependencies[name] == "up" {
			engines = append(engines, Engine{Name: name})
		}
	}
	a, err := c.buyers[0].demand(ctx, request{"GET", "/v1/skus?limit=1", c.admin, nil})
	if a.status == http.StatusUnauthorized {
		err = fmt.Errorf("%s signs bearers with another secret: set its LOCKSTOCK_JWT_SECRET, or for a demo give its --data", s.url)
	}
	return engines, err
}

// leave takes the SKUs off sale first, so that no order can follow those that it then cancels.
func (c *crowd) leave(ctx context.Context) error {
	err := c.forEachSKU(ctx, func(ctx context.Context, over *conn, sku string) error {
		a, err := over.demand(ctx, request{"PATCH", "/v1/skus/" + sku, c.admin, []byte(`{"on_sale":false}`)})
		if a.status == http.StatusNotFound { // the run ended before it was made
			return nil
		}
		return err
	})
	if err == nil {
		err = c.together(ctx, (*buyer).giveUp)
	}
	if err != nil {
		return fmt.Errorf("cannot tidy up, so %s and the SKUs numbered after it may be on sale, with pending orders: %w", c.skus[0], err)
	}
	return nil
}

// giveUp cancels the buyer's pending orders, and empties their carts.
func (b *buyer) giveUp(ctx context.Context) error {
	for _, bearer := range b.bearers {
		err := b.eachOrder(ctx, bearer, "&status=pending", func(order storedOrder) error {
			_, err := b.demand(ctx, request{"POST", "/v1/orders/" + order.No + "/cancel", bearer, nil})
			return err
		})
		if err != nil {
			return err
		}
		cart, err := get[struct {
			Items []shop.Line `json:"items"`
		}](ctx, b.conn, "/v1/cart", bearer)
		if err != nil {
			return err
		}
		for _, line := range cart.Items {
			if _, err := b.demand(ctx, request{"DELETE", "/v1/cart/items/" + url.PathEscape(line.SKU), bearer, nil}); err != nil {
				return err
			}
		}
	}
	return nil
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
