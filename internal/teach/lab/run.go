package lab

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lockstock/internal/config"
	"lockstock/internal/teach/scratch"
)

// Run runs the lesson on the servers that are configured, and on embedded engines for the rest.
// If it needs a server that is not configured, it returns a recording. The strategy is usually empty.
func (l Lesson) Run(ctx context.Context, settings config.Settings, strategy string) (Result, error) {
	l, err := l.withStrategy(strategy)
	if err != nil {
		return Result{}, err
	}
	result := Result{ID: l.ID}
	if advice := l.Needs.missingFrom(settings); advice != "" {
		result, err = recording(l.ID, strategy)
		result.Recorded, result.Skipped = true, advice
	} else {
		err = l.inTheatre(ctx, settings, func(t theatre) {
			result.Engines = t.engines()
			result.Broken = t.perform(theMistake, l.schedule, (*stage).finishAll)
			result.Fixed = t.perform(theFix, l.schedule, (*stage).finishAll)
		})
	}
	if err != nil {
		return Result{}, err
	}
	if l.AnyStrategy {
		result.Strategy = l.strategy
	}
	result.Source, err = l.Source()
	return result, err
}

func (l Lesson) withStrategy(strategy string) (Lesson, error) {
	switch {
	case strategy == "":
		return l, nil
	case !l.AnyStrategy:
		return l, fmt.Errorf("%w: %s has one fix, and only no-lock takes a strategy", ErrBadStrategy, l.ID)
	case !slices.Contains(config.Strategies(), strategy):
		return l, fmt.Errorf("%w: %.40q is none of %s", ErrBadStrategy, strategy, strings.Join(config.Strategies(), ", "))
	case strategy == "zookeeper":
		l.Needs = ZooKeeper
	}
	l.strategy, l.source = strategy, sourceOfStrategy(strategy)
	return l, nil
}

// missingFrom says how to start the server, unless it is configured.
func (server Server) missingFrom(settings config.Settings) string {
	var variable string
	switch {
	case server == MySQL && settings.MySQLDSN == "":
		variable = "LOCKSTOCK_MYSQL_DSN"
	case server == RabbitMQ && settings.AMQPURL == "":
		variable = "LOCKSTOCK_AMQP_URL"
	case server == ZooKeeper && len(settings.ZooKeeper) == 0:
		variable = "LOCKSTOCK_ZOOKEEPER"
	default:
		return ""
	}
	name := strings.ToLower(string(server))
	return fmt.Sprintf("It needs %s: set %s, or in a checkout run:\n", server, variable) +
		fmt.Sprintf(`scripts/stack up %s && eval "$(scripts/stack env %[1]s)"`, name)
}

// A theatre is a scratch shop in which one lesson can be performed several times.
type theatre struct {
	ctx     context.Context
	lesson  Lesson
	scratch *scratch.Shop
}

// A side is which code the actors run.
type side int

const (
	theMistake side = iota
	theFix
)

func (l Lesson) inTheatre(ctx context.Context, settings config.Settings, work func(theatre)) error {
	if l.Needs != RabbitMQ {
		settings.AMQPURL = "" // the outbox then delivers by itself
	}
	if l.Needs != ZooKeeper {
		settings.ZooKeeper = nil
	}
	settings.Strategy = config.Defaults().Strategy
	settings.LockTTL = cmp.Or(l.lease, usualLease)
	settings.BatchMax = 1
	settings.OrderTimeout = 0 // an order is due at once, and is cancelled only where a lesson sees to it
	room, err := scratch.New(settings)
	if err != nil {
		return err
	}
	err = try(func() { work(theatre{ctx, l, room}) })
	// A server that cannot be reached fails both, and once is enough to say so.
	if failed := room.Remove(); failed != nil && (err == nil || ctx.Err() != nil) {
		err = fmt.Errorf("cannot remove the scratch shop %s: %w", room.Options.Namespace, failed)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", l.ID, err)
	}
	return nil
}

func (t theatre) engines() string {
	database, redis := "MySQL", "Redis"
	if t.scratch.Options.SQLitePath != "" {
		database = "SQLite"
	}
	if t.scratch.Embedded != nil {
		redis = "an embedded Redis"
	}
	switch needs := t.lesson.Needs; needs {
	case RabbitMQ:
		return string(needs)
	case ZooKeeper:
		return fmt.Sprintf("%s, %s and %s", needs, database, redis)
	}
	return database + " and " + redis
}

// perform directs the actors on fresh data, and judges what came of it.
func (t theatre) perform(code side, directions ...func(*stage)) Run {
	const maxTakes = 8
	for take := 1; ; take++ {
		s := &stage{theatre: t, side: code}
		err := try(func() {
			s.open()
			for _, direct := range directions {
				direct(s)
			}
		})
		err = errors.Join(err, s.close())
		if !errors.Is(err, errTooSlow) || take == maxTakes {
			must(err)
			return t.lesson.judge(s.run, code)
		}
	}
}

// judge marks the step at which it went wrong, or the one at which a guard acted.
func (l Lesson) judge(run Run, code side) Run {
	finding, holds := l.condition.check(run)
	run.Condition, run.Finding, run.Violated = l.condition.rule, finding, !holds
	for i, soFar := 0, run; run.Violated && i < len(run.Steps); i++ {
		soFar.Steps = run.Steps[:i+1]
		if _, holds := l.condition.check(soFar); !holds {
			run.Steps[soFar.culprit()].Failing = true
			break
		}
	}
	if code == theFix && holds {
		for _, g := range l.guards {
			if at, acted := g.find(run.Steps); acted {
				run.Guard, run.Steps[at].Guarded = g.name, true
				break
			}
		}
	}
	return run
}

// culprit is the last step, unless that only completes a write to the stock: then it is the write.
func (r Run) culprit() int {
	last := len(r.Steps) - 1
	for i, step := range slices.Backward(r.Steps) {
		switch {
		case step.Actor != r.Steps[last].Actor:
		case step.kind == write:
			return i
		case i == last && step.kind != other && step.kind != commit:
			return last
		}
	}
	return last
}
