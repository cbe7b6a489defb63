// Package apptest starts the real service for a test, in the test's process ([Shop]) or as the built
// program ([Deployment]), and calls it over HTTP. All that it starts or stores is gone when the test ends.
package apptest

import (
	"context"
	"sync"
	"testing"

	"lockstock/internal/app"
	"lockstock/internal/audit"
	"lockstock/internal/config"
	"lockstock/internal/teach/scratch"
	"lockstock/test/support/testenv"
)

// Embedded returns settings that need no server.
func Embedded(testing.TB) config.Settings { return config.Defaults() }

// Servers returns settings for the real MySQL and Redis, with no broker: declaring its queues takes a while,
// so a test that needs it sets AMQPURL.
func Servers(tb testing.TB) config.Settings {
	tb.Helper()
	settings := config.Defaults()
	settings.MySQLDSN, settings.RedisURL = testenv.MySQL(tb), testenv.Redis(tb)
	return settings
}

// OnEachEngine runs a test on the embedded engines and on the real servers.
func OnEachEngine(t *testing.T, test func(*testing.T, config.Settings)) {
	t.Helper()
	t.Run("embedded", func(t *testing.T) { test(t, Embedded(t)) })
	t.Run("servers", func(t *testing.T) { test(t, Servers(t)) })
}

// UnderEachStrategy runs a test under every strategy on the real servers, and under those of the demo on its engines.
func UnderEachStrategy(t *testing.T, test func(*testing.T, config.Settings)) {
	t.Helper()
	for _, strategy := range config.Strategies() {
		run := func(t *testing.T, settings config.Settings) {
			if settings.Strategy = strategy; strategy == "zookeeper" {
				settings.ZooKeeper = testenv.ZooKeeper(t)
			}
			test(t, settings)
		}
		t.Run(strategy, func(t *testing.T) { run(t, Servers(t)) })
		if strategy != "zookeeper" {
			t.Run(strategy+"-embedded", func(t *testing.T) { run(t, Embedded(t)) })
		}
	}
}

// Shop is a shop on scratch data, whose instances run in the test's process.
type Shop struct {
	*scratch.Shop
	tb testing.TB
}

// NewShop makes room for a shop.
func NewShop(tb testing.TB, settings config.Settings) *Shop {
	tb.Helper()
	room, err := scratch.New(settings)
	testenv.Must(tb, err)
	tb.Cleanup(func() { testenv.Must(tb, room.Remove()) })
	return &Shop{room, tb}
}

// Instance is a running instance of a [Shop].
type Instance struct {
	Site
	App *app.App
	// Stop finishes the work in flight, as SIGTERM does.
	Stop func()
}

// Start starts an instance, with the shop's options as the changes leave them.
func (s *Shop) Start(changes ...func(*app.Options)) *Instance {
	s.tb.Helper()
	options := s.Options
	for _, change := range changes {
		change(&options)
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.tb.Cleanup(cancel)
	a, err := app.New(ctx, options)
	testenv.Must(s.tb, err)
	listener := testenv.Listen(s.tb)
	stopped := make(chan error, 1)
	go func() { stopped <- a.Run(ctx, listener) }()

	site := NewSite(s.tb, "http://"+listener.Addr().String(), options.JWTSecret)
	stop := sync.OnceFunc(func() {
		site.HTTP.CloseIdleConnections()
		cancel()
		testenv.Must(s.tb, <-stopped)
		testenv.Must(s.tb, a.Close())
	})
	s.tb.Cleanup(stop)
	return &Instance{site, a, stop}
}

// Audit audits the shop.
func (s *Shop) Audit() audit.Report {
	s.tb.Helper()
	source, err := s.Options.DatabaseOptions()
	testenv.Must(s.tb, err)
	report, err := audit.Run(context.Background(), source, audit.DefaultGrace)
	testenv.Must(s.tb, err)
	return report
}

// MustBalance fails the test unless the audit passes.
func (s *Shop) MustBalance() {
	s.tb.Helper()
	if report := s.Audit(); !report.OK {
		s.tb.Errorf("the audit fails: %+v", report.Violations)
	}
}

// Count runs a query for one number against the instance's tables.
func (i *Instance) Count(query string, args ...any) (count int64) {
	i.tb.Helper()
	testenv.Must(i.tb, i.App.Database.DB.Raw(query, args...).Scan(&count).Error)
	return count
}

// Exec changes the instance's tables behind its back.
func (i *Instance) Exec(statement string, args ...any) {
	i.tb.Helper()
	testenv.Must(i.tb, i.App.Database.DB.Exec(statement, args...).Error)
}
