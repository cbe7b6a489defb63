package app

import (
	"context"
	"sync"
	"time"

	"lockstock/internal/api"
	"lockstock/internal/outbox"
)

const checkTimeout = 2 * time.Second

type dependency struct {
	name     string
	optional bool // orders are taken without it
	check    func(context.Context) error
}

// readiness tries every dependency now. Callers who ask together share one try.
func (a *App) readiness(ctx context.Context) api.Readiness {
	readiness, _, _ := a.checking.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
		defer cancel()
		return a.checkDependencies(ctx), nil
	})
	return readiness.(api.Readiness)
}

func (a *App) checkDependencies(ctx context.Context) api.Readiness {
	errs := make([]error, len(a.dependencies))
	var checks sync.WaitGroup
	for i, d := range a.dependencies {
		checks.Go(func() { errs[i] = d.check(ctx) })
	}
	checks.Wait()

	readiness := api.Readiness{Ready: true, Dependencies: map[string]string{}}
	for i, d := range a.dependencies {
		state, up := "up", 1.0
		if errs[i] != nil {
			state, up, readiness.Ready = "down", 0, readiness.Ready && d.optional
		}
		readiness.Dependencies[d.name] = state
		a.Metrics.DependencyUp.WithLabelValues(d.name).Set(up)
	}
	return readiness
}

// monitor refreshes the gauges. One that cannot be read keeps its value, and its dependency shows as down.
func (a *App) monitor(ctx context.Context) error {
	a.readiness(ctx)
	if a.broker == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if age, err := outbox.Age(a.Database.DB.WithContext(ctx)); err == nil {
		a.Metrics.OutboxAge.Set(age.Seconds())
	}
	if parked, err := a.broker.Parked(ctx); err == nil {
		a.Metrics.ParkedMessages.Set(float64(parked))
	}
	return nil
}
