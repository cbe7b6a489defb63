package app

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/failurelog"
	"lockstock/internal/platform/lock/rowlock"
	"lockstock/internal/platform/panics"
)

const (
	maxConnections = 10_000
	drainTimeout   = 15 * time.Second

	relayInterval   = 100 * time.Millisecond
	monitorInterval = 5 * time.Second
	purgeInterval   = 10 * time.Second
	// jobTimeout ends a round that hangs. The next one carries on from the rows.
	jobTimeout = time.Minute
)

// Run serves HTTP and does the background work until ctx ends, then finishes the requests in flight.
func (a *App) Run(ctx context.Context, listener net.Listener) error {
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var working sync.WaitGroup
	defer working.Wait()
	defer stop()
	if a.broker != nil {
		working.Go(func() { a.broker.Run(background, outbox.Worker(a.Service.Work).Handle) })
	}
	working.Go(func() { a.every(background, relayInterval, "relay", a.Relay) })
	working.Go(func() { a.every(background, a.options.SweepInterval, "sweep", a.Service.Sweep) })
	working.Go(func() { a.every(background, purgeInterval, "purge", a.purge) })
	working.Go(func() { a.every(background, monitorInterval, "monitor", a.monitor) })
	return a.serve(ctx, listener)
}

func (a *App) serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{
		Handler:           a.Handler,
		ReadHeaderTimeout: 5 * time.Second,
		ReadTimeout:       10 * time.Second,
		WriteTimeout:      30 * time.Second,
		IdleTimeout:       75 * time.Second,
		MaxHeaderBytes:    16 << 10,
		ErrorLog:          slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(netutil.LimitListener(listener, maxConnections)) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := server.Shutdown(drain); err != nil {
		return errors.Join(errors.New("some requests were still running when the time to stop ran out"), server.Close())
	}
	return nil
}

// every repeats a background job until ctx ends.
func (a *App) every(ctx context.Context, interval time.Duration, name string, job func(context.Context) error) {
	if interval == 0 {
		return
	}
	failures := failurelog.New(a.log, name)
	for ctx.Err() == nil {
		round, cancel := context.WithTimeout(ctx, jobTimeout)
		err := panics.Catch(func() error { return job(round) })
		cancel()
		if ctx.Err() == nil {
			failures.Report(err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(interval):
		}
	}
}

// Relay empties the outbox once: into the broker, or where there is none, what is due into the shop.
func (a *App) Relay(ctx context.Context) error {
	if a.broker == nil {
		return outbox.Deliver(ctx, a.Database.DB, a.Service.Work)
	}
	return a.relay.Drain(ctx)
}

// purge deletes lock rows under every strategy, since the lock command makes them too.
func (a *App) purge(ctx context.Context) error {
	return errors.Join(a.Service.PurgeAnswers(ctx), rowlock.New(a.Database).Purge(ctx))
}
