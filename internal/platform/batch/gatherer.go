// Package batch gathers the jobs that are waiting and runs them together.
//
// A lone job runs at once, with no timer to wait for: batches grow while earlier ones run.
// Jobs name keys. Two batches that run at the same time share no key, and jobs on one key keep their order.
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
	Run func([]J) error
	// Keys names what a job needs to itself. It can be nil.
	Keys func(J) []string
	// Probe tries one key of a blocked batch by itself. It waits a while before it returns ErrBlocked.
	Probe func(key string) error

	Lanes      int // batches that run at once
	MaxJobs    int // in a batch
	MaxKeys    int // different keys in a batch, unless its first job has more
	MaxLoad    int // keys in a batch of several jobs, counted once for each job that names them
	MaxWaiting int
	Patience   time.Duration // how long a job waits for its turn
	// CrowdPause follows a large batch, so that the next fills too. It pays where a batch is so quick
	// that few jobs arrive during one.
	CrowdPause time.Duration
}

// Gatherer runs jobs in batches. Its goroutines end soon after its work does.
type Gatherer[J any] struct {
	options Options[J]
	probes  chan struct{}
	wake    chan struct{} // to a lane that is lingering
	working sync.WaitGroup
	crowded atomic.Bool // the latest batch was a crowd

	mu         sync.Mutex
	waiting    []*ticket[J] // oldest first
	keys       map[string]keyState
	stuckSince map[string]time.Time
	lanes      int
	looking    int  // lanes that are between batches
	watching   bool // a check of the deadlines is scheduled
	closed     bool
}

type ticket[J any] struct {
	job      J
	keys     []string
	deadline time.Time
	err      error
	done     *sync.WaitGroup
}

func (t *ticket[J]) finish(err error) {
	t.err = err
	t.done.Done()
}

// New returns an idle Gatherer.
func New[J any](options Options[J]) *Gatherer[J] {
	return &Gatherer[J]{
		options: options, probes: make(chan struct{}, maxProbes), wake: make(chan struct{}),
		keys: map[string]keyState{}, stuckSince: map[string]time.Time{},
	}
}

// Do returns when every job has run or been turned away, with the first error among them.
// It takes no context: a caller who leaves must not cut short a batch that others are in.
func (g *Gatherer[J]) Do(jobs ...J) error {
	var done sync.WaitGroup
	done.Add(len(jobs))
	deadline := time.Now().Add(g.options.Patience)
	tickets := make([]ticket[J], len(jobs))
	for i, job := range jobs {
		tickets[i] = ticket[J]{job: job, deadline: deadline, done: &done}
		if g.options.Keys != nil {
			tickets[i].keys = g.options.Keys(job)
		}
	}
	if !g.admit(tickets) {
		return ErrBusy
	}
	done.Wait()
	for i := range tickets {
		if tickets[i].err != nil {
			return tickets[i].err
		}
	}
	return nil
}

func (g *Gatherer[J]) admit(tickets []ticket[J]) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed || len(g.waiting)+len(tickets) > g.options.MaxWaiting {
		return false
	}
	for i := range tickets {
		if g.isHopeless(tickets[i].keys) {
			tickets[i].finish(ErrBusy)
			continue
		}
		g.waiting = append(g.waiting, &tickets[i])
		if g.stateOf(tickets[i].keys) == free { // a job at a hot key is left to the lane that has the key
			g.startLane()
		}
	}
	g.watchDeadlines()
	return true
}

// watchDeadlines keeps one timer for the whole queue, for as long as anything waits.
func (g *Gatherer[J]) watchDeadlines() {
	if g.watching || len(g.waiting) == 0 {
		return
	}
	g.watching = true
	time.AfterFunc(g.options.Patience/20, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.watching = false
		now := time.Now()
		g.turnAway(func(t *ticket[J]) bool { return now.After(t.deadline) })
		g.startLane() // for jobs that were queued behind those
		g.watchDeadlines()
	})
}

func (g *Gatherer[J]) turnAway(which func(*ticket[J]) bool) {
	g.waiting = slices.DeleteFunc(g.waiting, func(t *ticket[J]) bool {
		goes := which(t)
		if goes {
			t.finish(ErrBusy)
		}
		return goes
	})
}

// Close turns away every job that has not started, and waits for the batches and probes that are running.
func (g *Gatherer[J]) Close() {
	g.mu.Lock()
	g.closed = true
	g.turnAway(func(*ticket[J]) bool { return true })
	g.mu.Unlock()
	g.working.Wait()
}
