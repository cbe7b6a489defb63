package shop

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gorm.io/gorm"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
	"lockstock/internal/stock"
)

// A command is one change to some SKUs: place, pay, cancel, expire, adjust or edit.
type command interface {
	skus() []string
	// ask says what the decision must know besides the SKUs' rows.
	ask(*questions)
	// decide enters the change in the ledger, or returns why not and enters nothing.
	// It touches no server, and runs again whenever its batch is rolled back.
	decide(*ledger) error
}

// A job is a command on its way through the write path.
type job struct {
	command command
	skus    []string
	refusal error // stands only if the batch commits
}

func newJob(c command) *job { return &job{command: c, skus: c.skus()} }

const (
	maxWaiting = 8192
	// A batch retries conflicts for a while, and its last attempt still has time to finish.
	retryFor     = 2 * time.Second
	batchTimeout = 4 * time.Second
	// A version check can lose for ever to writers who queue for the row. After so many attempts a batch queues too.
	starvingAfter = 12
)

func (s *Shop) newWritePath() *batch.Batcher[*job] {
	maxSKUs := 256
	if _, takesLocks := s.options.Strategy.(stock.Locked); takesLocks {
		maxSKUs = 32 // each costs round trips, and on two backends a write to disk
	}
	return batch.New(batch.Options[*job]{
		Run:   s.runBatch,
		Keys:  func(j *job) []string { return j.skus },
		Probe: s.probe,
		Isolate: func(err error) bool {
			if isOutage(err) {
				return false
			}
			s.options.Metrics.BatchRetries.WithLabelValues("rejected").Inc()
			return true
		},
		Workers: 2, MaxJobs: s.options.BatchMax, MaxKeys: maxSKUs, MaxLoad: 4096, MaxWaiting: maxWaiting, Timeout: patience,
	})
}

// write waits for the command's batch to commit, and returns its refusal, if any.
func (s *Shop) write(c command) error {
	j := newJob(c)
	if err := s.writes.Do(j); err != nil {
		return err
	}
	return j.refusal
}

func (s *Shop) runBatch(jobs []*job) error {
	s.options.Metrics.BatchCommands.Observe(float64(len(jobs)))
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()

	return s.commit(ctx, jobs)
}

// mayBeOneJobs reports whether one job of a batch may have caused the error: a damaged row, a held row or a bug.
func mayBeOneJobs(err error) bool { return !isOutage(err) }

// commit has the strategy read, decide and write, again and again until nothing gets in between.
func (s *Shop) commit(ctx context.Context, jobs []*job) error {
	skus := skusOf(jobs)
	metDuplicate := false // only then is it worth asking which order numbers are taken
	decide := func(db *gorm.DB, read stock.Reading) (stock.Plan, error) {
		return decideAll(db, read, jobs, metDuplicate)
	}
	strategy, attempts := s.options.Strategy, 0
	attempt := func() (struct{}, error) {
		if attempts++; attempts == starvingAfter {
			s.options.Metrics.BatchRetries.WithLabelValues("starving").Inc()
			strategy = stock.WithRowLocks(strategy, s.options.Database.Batches)
		}
		err := strategy.Apply(ctx, skus, decide)
		reason := retryReason(err)
		if reason == "" {
			return struct{}{}, backoff.Permanent(err)
		}
		s.options.Metrics.BatchRetries.WithLabelValues(reason).Inc()
		if reason == "blocked" {
			return struct{}{}, backoff.Permanent(batch.ErrBlocked) // the batcher splits the batch
		}
		metDuplicate = metDuplicate || reason == "duplicate"
		return struct{}{}, fmt.Errorf("%w: still meeting a %s", batch.ErrBusy, reason)
	}
	jitter := &backoff.ExponentialBackOff{InitialInterval: 500 * time.Microsecond, RandomizationFactor: 1, Multiplier: 1.3, MaxInterval: 5 * time.Millisecond}
	_, err := backoff.Retry(ctx, attempt, backoff.WithBackOff(jitter), backoff.WithMaxElapsedTime(retryFor))
	return err
}

// retryReason names an error after which nothing was stored and another attempt can succeed.
func retryReason(err error) string {
	switch {
	case err == nil || errors.Is(err, database.ErrCommitUnknown) || errors.Is(err, errRowHeld):
		return ""
	case errors.Is(err, stock.ErrConflict):
		return "conflict"
	case database.IsDeadlock(err):
		return "deadlock"
	case database.IsDuplicate(err):
		return "duplicate"
	case database.IsBlocked(err) || errors.Is(err, lock.ErrBusy):
		return "blocked"
	}
	return ""
}

func skusOf(jobs []*job) []string {
	skus := make([]string, 0, len(jobs))
	for _, j := range jobs {
		skus = append(skus, j.skus...)
	}
	slices.Sort(skus)
	return slices.Compact(skus)
}

// probe finds out whether a SKU can be written, by writing it unchanged.
func (s *Shop) probe(sku string) error {
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	return s.commit(ctx, []*job{newJob(touch(sku))})
}

type touch string

func (t touch) skus() []string { return []string{string(t)} }
func (touch) ask(*questions)   {}

func (t touch) decide(l *ledger) error {
	if sku := l.skus[string(t)]; sku != nil {
		sku.move(0, 0, 0)
	}
	return nil
}
