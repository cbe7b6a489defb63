package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v7"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
	"lockstock/internal/shop"
	"lockstock/internal/stock"
	"lockstock/internal/store"
)

const (
	maxWaiting = 8192
	// A batch retries conflicts for a while, and its last attempt still has time to finish.
	retryFor     = 2 * time.Second
	batchTimeout = 4 * time.Second
	// A version check can lose for ever to writers who queue for the row. After so many attempts a batch queues too.
	starvingAfter = 12
	// After a duplicate key the next attempt looks the keys up. One that keeps coming is a damaged row.
	maxDuplicates = 8
)

// A job is a command that waits for its batch.
type job struct {
	command shop.Command
	skus    []string
	refusal error // holds only if the batch commits
}

func newJob(command shop.Command) *job { return &job{command: command, skus: command.SKUs()} }

// prepareRerun reports whether the job should run again, and adds the SKUs that it found it needs, such as its shelf's.
func (j *job) prepareRerun() bool {
	needed, _ := errors.AsType[shop.UnguardedError](j.refusal)
	had := len(j.skus)
	for _, sku := range needed {
		if !slices.Contains(j.skus, sku) {
			j.skus = append(j.skus, sku)
		}
	}
	return len(j.skus) > had || errors.Is(j.refusal, shop.ErrRunAgain)
}

// groupCommitAll is [Service.groupCommit] for many commands. It returns the error or refusal of each.
func (s *Service) groupCommitAll(commands []shop.Command) []error {
	return runAll(commands, s.writes.DoAll)
}

// runAll runs commands, and again those that found they need more SKUs.
func runAll(commands []shop.Command, run func([]*job) []error) []error {
	errs, jobs, places := make([]error, len(commands)), make([]*job, len(commands)), map[*job]int{}
	for i, command := range commands {
		jobs[i] = newJob(command)
		places[jobs[i]] = i
	}
	for len(jobs) > 0 {
		var again []*job
		for i, err := range run(jobs) {
			if errs[places[jobs[i]]] = cmp.Or(err, jobs[i].refusal); err == nil && jobs[i].prepareRerun() {
				again = append(again, jobs[i])
			}
		}
		jobs = again
	}
	return errs
}

func (s *Service) newGroupCommit() *batch.Batcher[*job] {
	return batch.New(batch.Options[*job]{
		Run: func(b *batch.Batch[*job]) error {
			err := s.commitWithRetries(b)
			s.options.Metrics.BatchCommands.Observe(float64(len(b.Jobs)))
			return err
		},
		Keys: func(j *job) []string { return j.skus },
		Urgent: func(j *job) bool { // whatever races a deadline
			c, closes := j.command.(*shop.CloseOrder)
			_, extends := j.command.(*shop.ExtendOrder)
			return extends || closes && (c.Closing.CancelReason == "" || c.Closing.CancelReason == shop.ByTimeout)
		},
		Probe: func(sku string) error { return s.commitWithRetries(batchOf(newJob(shop.Touch(sku)))) },
		Isolate: func(err error) bool {
			if isOutage(err) {
				return false
			}
			s.countRetry(rejected)
			return true
		},
		Workers: 2, MaxJobs: s.options.BatchMax, MaxKeys: s.options.BatchMaxSKUs, MaxLoad: 4096, MaxWaiting: maxWaiting, Timeout: timeout,
	})
}

// Waiting counts the commands that wait for their SKUs' next batch.
func (s *Service) Waiting() int { return s.writes.Waiting() }

// commitWithRetries reads, decides and writes again, until no other writer gets in between.
func (s *Service) commitWithRetries(b *batch.Batch[*job]) error {
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	a, attempts := newAttempt(b, s.options.Strategy), 0
	if len(a.skus) == 0 {
		a.strategy = stock.NoSKUs{DB: s.options.Database.Batches}
	}
	try := func() (struct{}, error) {
		if attempts++; attempts == starvingAfter {
			s.countRetry(starving)
			a.strategy = stock.WithRowLocks(a.strategy, s.options.Database.Batches)
		}
		err := s.commit(ctx, a)
		reason, retry := retryReasonOf(err)
		if reason == duplicate {
			a.duplicates++
		}
		if !retry || a.duplicates == maxDuplicates {
			return struct{}{}, backoff.Permanent(err)
		}
		if s.countRetry(reason); reason == blocked {
			return struct{}{}, backoff.Permanent(batch.ErrBlocked) // the batcher splits the batch
		}
		return struct{}{}, fmt.Errorf("%w: still meeting a %s", batch.ErrBusy, reason)
	}
	jitter := &backoff.ExponentialBackOff{InitialInterval: 500 * time.Microsecond, RandomizationFactor: 1, Multiplier: 1.3, MaxInterval: 5 * time.Millisecond}
	_, err := backoff.Retry(ctx, try, backoff.WithBackOff(jitter), backoff.WithMaxElapsedTime(retryFor))
	if err = backoff.LastError(err); database.IsOutage(err) {
		s.rehearsedAt.Store(0) // so that the next readiness check tries a write
	}
	return err
}

// A retryReason is why a batch was rolled back, as the metric names it.
type retryReason string

const (
	conflict  retryReason = "conflict"
	deadlock  retryReason = "deadlock"
	duplicate retryReason = "duplicate"
	blocked   retryReason = "blocked"
	starving  retryReason = "starving"
	rejected  retryReason = "rejected"
)

func (s *Service) countRetry(reason retryReason) {
	s.options.Metrics.BatchRetries.WithLabelValues(string(reason)).Inc()
}

// retryReasonOf reports whether nothing was stored and another attempt can succeed.
func retryReasonOf(err error) (reason retryReason, retry bool) {
	switch {
	case err == nil || errors.Is(err, database.ErrCommitUnknown) || errors.Is(err, store.ErrRowHeld):
	case errors.Is(err, store.ErrConflict):
		reason = conflict
	case database.IsDeadlock(err):
		reason = deadlock
	case database.IsDuplicate(err):
		reason = duplicate
	case database.IsBlocked(err) || errors.Is(err, lock.ErrBusy):
		reason = blocked
	}
	return reason, reason != ""
}
