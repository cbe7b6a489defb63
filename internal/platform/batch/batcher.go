// Package batch collects the jobs that are waiting and runs them together.
//
// A lone job runs at once, with no timer to wait for: batches grow while earlier ones run.
// Jobs name keys. Two batches that run at the same time share no key, and jobs on one key keep their order,
// except that an urgent job overtakes large ones.
//
// Waiting is bounded in room and in time. A job that gets [ErrBusy] has had no effect.
package batch

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

var (
	// ErrBusy means that a job found no room, or that its turn did not come in time.
	ErrBusy = errors.New("too much is waiting")
	// ErrBlocked is what Run returns when it gave up, with no effect, on a key that someone else holds.
	ErrBlocked = errors.New("blocked by another's lock")
)

// Options say how to run batches of J, and within what bounds.
type Options[J any] struct {
	// Run does a batch. Its error goes to every job; a result of a job's own is stored in the job.
	Run func(*Batch[J]) error
	// Isolate reports whether an error of Run may be the fault of one job. Such a batch is run again in halves,
	// until that job fails alone. A panic in Run is an error like any other. It can be nil.
	Isolate func(error) bool
	// Keys names what a job needs to itself. It can be nil.
	Keys func(J) []string
	// Urgent reports whether a job must not wait behind large ones. It can be nil.
	Urgent func(J) bool
	// Probe tries one key of a blocked batch by itself. It waits a while before it returns ErrBlocked.
	Probe func(key string) error

	Workers    int // batches that run at once
	MaxJobs    int // in a batch
	MaxKeys    int // different keys in a batch, unless its first job has more
	MaxLoad    int // keys in a batch of several jobs, counted once for each job that names them
	MaxWaiting int
	Timeout    time.Duration // how long a job waits for its turn
	// CrowdPause follows a large batch, so that the next fills too. It pays where a batch is so quick
	// that few jobs arrive during one.
	CrowdPause time.Duration
}

// Batcher runs jobs in batches. Its goroutines end soon after its work does.
type Batcher[J any] struct {
	options Options[J]
	probes  chan struct{}
	wake    chan struct{} // to a worker that is lingering
	working sync.WaitGroup
	crowded atomic.Bool // the latest batch was a crowd

	mu         sync.Mutex
	waiting    []*ticket[J] // oldest first
	keys       map[string]keyState
	stuckSince map[string]time.Time
	workers    int
	looking    int  // workers that are between batches
	watching   bool // a check of the deadlines is scheduled
	closed     bool
}

type ticket[J any] struct {
	job     J
	keys    []string
	urgent  bool
	arrived time.Time
	err     error
	done    *sync.WaitGroup
}

func (t *ticket[J]) turnAway() {
	t.err = ErrBusy
	t.done.Done()
}

// New returns an idle Batcher.
func New[J any](options Options[J]) *Batcher[J] {
	return &Batcher[J]{
		options: options, probes: make(chan struct{}, maxProbes), wake: make(chan struct{}),
		keys: map[string]keyState{}, stuckSince: map[string]time.Time{},
	}
}

// Do returns when the job has run or been rejected.
// It takes no context: a caller who leaves must not cut short a batch that others are in.
func (b *Batcher[J]) Do(job J) error { return b.await([]J{job})[0].err }

// DoAll is [Batcher.Do] for many jobs. It returns the error of each.
func (b *Batcher[J]) DoAll(jobs []J) []error {
	errs := make([]error, len(jobs))
	for i, t := range b.await(jobs) {
		errs[i] = t.err
	}
	return errs
}

// Waiting counts the jobs whose turn has not come.
func (b *Batcher[J]) Waiting() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}

func (b *Batcher[J]) await(jobs []J) []ticket[J] {
	var done sync.WaitGroup
	done.Add(len(jobs))
	now := time.Now()
	tickets := make([]ticket[J], len(jobs))
	for i, job := range jobs {
		tickets[i] = ticket[J]{job: job, urgent: b.options.Urgent != nil && b.options.Urgent(job), arrived: now, done: &done}
		if b.options.Keys != nil {
			tickets[i].keys = b.options.Keys(job)
		}
	}
	b.admit(tickets)
	done.Wait()
	return tickets
}

func (b *Batcher[J]) admit(tickets []ticket[J]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	full := b.closed || len(b.waiting)+len(tickets) > b.options.MaxWaiting
	for i := range tickets {
		if full || b.stuckTooLong(tickets[i].keys) {
			tickets[i].turnAway()
			continue
		}
		b.enqueue(&tickets[i])
		if b.stateOf(tickets[i].keys) == free { // a job at a hot key is left to the worker that has the key
			b.startWorker()
		}
	}
	b.watchDeadlines()
}

func (b *Batcher[J]) enqueue(t *ticket[J]) {
	const manyKeys = 16
	at := len(b.waiting)
	if t.urgent {
		if large := slices.IndexFunc(b.waiting, func(w *ticket[J]) bool { return len(w.keys) > manyKeys && !w.urgent }); large >= 0 {
			at = large
		}
	}
	b.waiting = slices.Insert(b.waiting, at, t)
}

// watchDeadlines keeps one timer for the whole queue, for as long as anything waits.
func (b *Batcher[J]) watchDeadlines() {
	if b.watching || len(b.waiting) == 0 {
		return
	}
	b.watching = true
	time.AfterFunc(b.options.Timeout/20, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.watching = false
		now := time.Now()
		b.reject(func(t *ticket[J]) bool { return b.isOverdue(t, now) })
		b.startWorker() // for jobs that were queued behind those
		b.watchDeadlines()
	})
}

func (b *Batcher[J]) isOverdue(t *ticket[J], now time.Time) bool {
	return now.Sub(t.arrived) > b.options.Timeout
}

func (b *Batcher[J]) reject(which func(*ticket[J]) bool) {
	b.waiting = slices.DeleteFunc(b.waiting, func(t *ticket[J]) bool {
		goes := which(t)
		if goes {
			t.turnAway()
		}
		return goes
	})
}

// Close rejects every job that has not started, and waits for the batches and probes that are running.
func (b *Batcher[J]) Close() {
	b.mu.Lock()
	b.closed = true
	b.reject(func(*ticket[J]) bool { return true })
	b.mu.Unlock()
	b.working.Wait()
}
