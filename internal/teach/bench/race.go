package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lockstock/internal/app"
	"lockstock/internal/config"
	"lockstock/internal/platform/database"
	"lockstock/internal/stock"
	"lockstock/internal/teach/scratch"
)

// Contender is one way to run the shop.
type Contender struct {
	Guard    string `json:"guard"`    // a strategy, or NoGuard
	Gathered bool   `json:"gathered"` // if not, each order has a transaction to itself
}

func (c Contender) String() string {
	if c.Gathered {
		return c.Guard + ", gathered"
	}
	return c.Guard + ", one by one"
}

// Strategies lists those that can race under the settings. ZooKeeper has no embedded engine.
func Strategies(settings config.Settings) []string {
	return slices.DeleteFunc(config.Strategies(), func(name string) bool { return name == "zookeeper" && len(settings.ZooKeeper) == 0 })
}

// Race runs the same load against each contender in turn.
type Race struct {
	Settings   config.Settings // a server that they leave out is embedded
	Contenders []Contender
	Instances  int // an instance never contends with itself, so it takes two to need a guard
	Load       Load
	Progress   func(Progress) // optional; it is called on the goroutine of Run
}

// Check returns an [OptionError] if the race cannot be run.
func (r Race) Check() error {
	guards := append(Strategies(r.Settings), NoGuard)
	for _, c := range r.Contenders {
		if err := cmp.Or(
			require(c.Guard != "zookeeper" || len(r.Settings.ZooKeeper) > 0, "strategies", "leave out zookeeper unless LOCKSTOCK_ZOOKEEPER is set: it has no embedded engine"),
			require(slices.Contains(guards, c.Guard), "strategies", "be among %s, not %q", strings.Join(guards, ", "), c.Guard),
		); err != nil {
			return err
		}
	}
	return cmp.Or(require(len(r.Contenders) > 0, "strategies", "name at least one"), inRange("instances", r.Instances, 1, maxInstances), r.Load.check())
}

// Run returns, even with an error, the runs that finished. A failed audit is in the report, and is no error.
func (r Race) Run(ctx context.Context) (Report, error) {
	report := Report{Load: r.Load, Instances: r.Instances, Machine: machine()}
	if err := r.Check(); err != nil {
		return report, err
	}
	for run, contender := range r.Contenders {
		if ctx.Err() != nil {
			return report, context.Cause(ctx)
		}
		if err := r.runOne(ctx, run, &report); err != nil {
			return report, fmt.Errorf("%s: %w", contender, err)
		}
	}
	return report, nil
}

func (r Race) runOne(ctx context.Context, run int, report *Report) (err error) {
	contender := r.Contenders[run]
	tell := reporter(r.Progress, run, contender.String())
	tell(Progress{Phase: Preparing, Stock: r.Load.allStock()})

	room, err := scratch.New(r.Settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, room.Remove()) }()
	source, err := room.Options.DatabaseOptions()
	if err != nil {
		return err
	}
	shop, err := startFleet(ctx, contender.configure(room.Options), r.Instances)
	defer func() { err = errors.Join(err, shop.stop()) }()
	if err != nil {
		return err
	}
	for _, engine := range enginesOf(ctx, room, shop.apps[0], contender.Guard) {
		if !slices.Contains(report.Engines, engine) {
			report.Engines = append(report.Engines, engine)
		}
	}

	c, err := newCrowd(r.Load, shop.sites, room.Options.JWTSecret)
	if err != nil {
		return err
	}
	defer c.hangUp()
	result, err := c.measure(ctx, tell)
	if err != nil {
		return err
	}
	t, err := c.tally(ctx)
	if err != nil {
		return err
	}
	if err := t.audit(ctx, source); err != nil {
		return err
	}
	result.Name, result.Contender, result.Audit = contender.String(), &contender, t.verdict
	report.finish(c, result, tell)
	return nil
}

func (c Contender) configure(options app.Options) app.Options {
	if c.Guard == NoGuard {
		options.OwnStrategy = func(s *database.Pools) stock.Strategy { return unguarded{s.Batches} }
	} else {
		options.Strategy = c.Guard
	}
	if !c.Gathered {
		options.BatchMax = 1
	} else if options.BatchMax == 1 {
		options.BatchMax = config.Defaults().BatchMax
	}
	return options
}

// reporter signs each progress with its run.
func reporter(progress func(Progress), run int, name string) func(Progress) {
	return func(p Progress) {
		if p.Run, p.Name = run, name; progress != nil {
			progress(p)
		}
	}
}

func (r *Report) finish(c *crowd, result Result, tell func(Progress)) {
	r.Results = append(r.Results, result)
	last := c.progress(Finished)
	last.Result = &result
	tell(last)
}
