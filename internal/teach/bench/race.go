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
	Guard       string `json:"guard"`    // a strategy, or NoGuard
	GroupCommit bool   `json:"gathered"` // if not, each order has a transaction to itself
}

func (c Contender) String() string {
	if c.GroupCommit {
		return c.Guard + ", group commit"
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
	Greedy     []Greedy       // optional: each contender has a run with each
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
	return cmp.Or(require(len(r.Contenders) > 0, "strategies", "name at least one"), inRange("instances", r.Instances, 1, maxInstances), r.Load.check(), checkGreedy(r.Greedy, r.Load))
}

// Run returns, even with an error, the runs that finished. A failed audit is in the report, and is no error.
func (r Race) Run(ctx context.Context) (Report, error) {
	report := Report{Load: r.Load, Instances: r.Instances, Machine: machine()}
	if err := r.Check(); err != nil {
		return report, err
	}
	for _, contender := range r.Contenders {
		for _, greedy := range eachOrNone(r.Greedy) {
			if ctx.Err() != nil {
				return report, context.Cause(ctx)
			}
			if err := r.runOne(ctx, contender, greedy, &report); err != nil {
				return report, fmt.Errorf("%s: %w", runName(contender.String(), greedy), err)
			}
		}
	}
	return report, nil
}

func (r Race) runOne(ctx context.Context, contender Contender, greedy *Greedy, report *Report) (err error) {
	name := runName(contender.String(), greedy)
	tell := reporter(r.Progress, len(report.Results), name)
	tell(r.Load.progress(Preparing, Result{}))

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

	c, err := newCrowd(r.Load, greedy, shop.sites, room.Options.JWTSecret)
	if err != nil {
		return err
	}
	defer c.disconnect()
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
	result.Name, result.Contender, result.Audit = name, &contender, t.verdict
	report.finish(result, tell)
	return nil
}

func (c Contender) configure(options app.Options) app.Options {
	if c.Guard == NoGuard {
		options.OwnStrategy = func(s *database.Pools) stock.Strategy { return unguarded{s.Batches} }
	} else {
		options.Strategy = c.Guard
	}
	if !c.GroupCommit {
		options.BatchMax = 1
	} else if options.BatchMax == 1 {
		options.BatchMax = config.Defaults().BatchMax
	}
	return options
}

func runName(shop string, greedy *Greedy) string {
	if greedy == nil {
		return shop
	}
	return fmt.Sprint(shop, ", beside ", greedy)
}

// reporter adds the run's number and name to each progress.
func reporter(progress func(Progress), run int, name string) func(Progress) {
	return func(p Progress) {
		if p.Run, p.Name = run, name; progress != nil {
			progress(p)
		}
	}
}

func (r *Report) finish(result Result, tell func(Progress)) {
	r.Results = append(r.Results, result)
	last := r.Load.progress(Finished, result)
	last.Result = &result
	tell(last)
}
