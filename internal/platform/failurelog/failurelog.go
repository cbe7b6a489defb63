// Package failurelog logs the failures of work that is retried, without a line for each try.
package failurelog

import (
	"log/slog"
	"sync"
	"time"
)

// In each period a job logs each different error once, and only so many. A lasting error cannot hide a new one.
const (
	period   = time.Minute
	maxLines = 5
)

// Log is the log of one background job.
type Log struct {
	log *slog.Logger

	mu          sync.Mutex
	logged      map[string]bool // in this period
	periodStart time.Time
	lastFailure time.Time // zero while the job is healthy
}

// New names the job in each line.
func New(log *slog.Logger, job string) *Log { return &Log{log: log.With("job", job)} }

// Report takes the result of one try. The job has recovered when it succeeds a whole period after its last failure.
func (l *Log) Report(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err == nil {
		if !l.lastFailure.IsZero() && time.Since(l.lastFailure) > period {
			l.lastFailure = time.Time{}
			l.log.Info("background work has recovered")
		}
		return
	}
	l.lastFailure = time.Now()
	if time.Since(l.periodStart) > period {
		l.logged, l.periodStart = map[string]bool{}, time.Now()
	}
	if text := err.Error(); !l.logged[text] && len(l.logged) < maxLines {
		l.logged[text] = true
		l.log.Warn("background work fails, and is being retried", "error", text)
	}
}
