package batch

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

// A job is its keys, one letter each, with anything after a colon to tell it from others.
func keysOf(job string) []string {
	keys, _, _ := strings.Cut(job, ":")
	return strings.Split(keys, "")
}

// A rig runs batches that take a second each, on synctest's clock.
type rig struct {
	*Batcher[string]
	mu      sync.Mutex
	batches [][]string
	answers map[string]error
	stuck   string
	calls   sync.WaitGroup

	topUpBefore func() time.Time // if set, each batch is topped up at its end
}

func newRig(t *testing.T, change func(*Options[string])) *rig {
	r := &rig{answers: map[string]error{}}
	options := Options[string]{
		Run: r.run, Keys: keysOf, Probe: r.probe,
		Workers: 2, MaxJobs: 100, MaxKeys: 100, MaxLoad: 100, MaxWaiting: 100, Timeout: 10 * time.Second,
	}
	change(&options)
	r.Batcher = New(options)
	t.Cleanup(r.Close)
	return r
}

func (r *rig) run(batch *Batch[string]) error {
	time.Sleep(time.Second)
	if r.topUpBefore != nil {
		batch.TopUp(r.topUpBefore())
	}
	jobs := batch.Jobs
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.ContainsFunc(jobs, func(job string) bool { return slices.Contains(keysOf(job), r.stuck) }) {
		return ErrBlocked
	}
	r.batches = append(r.batches, jobs)
	return nil
}

func (r *rig) probe(key string) error {
	r.mu.Lock()
	isStuck := key == r.stuck
	r.mu.Unlock()
	if !isStuck {
		return nil
	}
	time.Sleep(time.Second)
	return ErrBlocked
}

// send sends the jobs in order, a millisecond apart.
func (r *rig) send(jobs ...string) {
	for _, job := range jobs {
		r.calls.Go(func() {
			err := r.Do(job)
			r.mu.Lock()
			defer r.mu.Unlock()
			r.answers[job] = err
		})
		time.Sleep(time.Millisecond)
	}
}

func (r *rig) wantBatches(t *testing.T, want ...[]string) {
	t.Helper()
	r.calls.Wait()
	if diff := cmp.Diff(want, r.batches); diff != "" {
		t.Error(diff)
	}
}

func TestBatches(t *testing.T) {
	for name, test := range map[string]struct {
		change func(*Options[string])
		jobs   []string
		want   [][]string
	}{
		"a lone job runs at once, and those behind it together": {
			func(*Options[string]) {}, []string{"a:1", "a:2", "a:3"}, [][]string{{"a:1"}, {"a:2", "a:3"}},
		},
		"other keys take another worker": {
			func(*Options[string]) {}, []string{"a:1", "a:2", "b:1"}, [][]string{{"a:1"}, {"b:1"}, {"a:2"}},
		},
		"a job with two keys is not overtaken": {
			func(*Options[string]) {}, []string{"a", "ab", "b"}, [][]string{{"a"}, {"ab", "b"}},
		},
		"batches of one": {
			func(o *Options[string]) { o.MaxJobs = 1 }, []string{"a:1", "a:2", "a:3"}, [][]string{{"a:1"}, {"a:2"}, {"a:3"}},
		},
		"keys are bounded, but a large job still runs": {
			func(o *Options[string]) { o.Workers, o.MaxKeys = 1, 2 }, []string{"x", "a", "b", "c", "def", "fd"}, [][]string{{"x"}, {"a", "b"}, {"c"}, {"def", "fd"}},
		},
		"an urgent job overtakes large ones, and no others": {
			func(o *Options[string]) { o.MaxJobs, o.Urgent = 1, func(job string) bool { return job == "a:urgent" } },
			[]string{"a:1", "a:2", "abcdefghijklmnopq", "a:urgent"}, [][]string{{"a:1"}, {"a:2"}, {"a:urgent"}, {"abcdefghijklmnopq"}},
		},
		"load is bounded": {
			func(o *Options[string]) { o.MaxLoad = 4 }, []string{"a", "ab:1", "ab:2", "ab:3"}, [][]string{{"a"}, {"ab:1", "ab:2"}, {"ab:3"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, test.change)
				r.send(test.jobs...)
				r.wantBatches(t, test.want...)
			})
		})
	}
}

func TestTopUp(t *testing.T) {
	for name, test := range map[string]struct {
		before time.Duration // after the first job came
		jobs   []string
		want   [][]string
	}{
		"takes the jobs of the batch's keys": {time.Hour, []string{"ab", "a", "c", "b"}, [][]string{{"ab", "a", "b"}, {"c"}}},
		"leaves those who came too late":     {1500 * time.Microsecond, []string{"a:1", "a:2", "a:3"}, [][]string{{"a:1", "a:2"}, {"a:3"}}},
		"overtakes nobody":                   {time.Hour, []string{"a:1", "ab", "a:2"}, [][]string{{"a:1"}, {"ab", "a:2"}}},
		"keeps to the size":                  {time.Hour, []string{"a:1", "a:2", "a:3", "a:4"}, [][]string{{"a:1", "a:2", "a:3"}, {"a:4"}}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r, before := newRig(t, func(o *Options[string]) { o.Workers, o.MaxJobs = 1, 3 }), time.Now().Add(test.before)
				r.topUpBefore = func() time.Time { return before }
				r.send(test.jobs...)
				r.wantBatches(t, test.want...)
			})
		})
	}
}

func TestLatecomersShareTheirBatchsFate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		damaged := errors.New("damaged")
		r := newRig(t, func(o *Options[string]) {
			run := o.Run
			o.Isolate = func(error) bool { return true }
			o.Run = func(batch *Batch[string]) error {
				if err := run(batch); err != nil || !slices.Contains(batch.Jobs, "a:fails") {
					return err
				}
				return damaged
			}
		})
		r.topUpBefore = time.Now
		r.send("a:1", "a:fails")
		r.wantBatches(t, []string{"a:1", "a:fails"}, []string{"a:1"}, []string{"a:fails"})
		if r.answers["a:1"] != nil || !errors.Is(r.answers["a:fails"], damaged) {
			t.Errorf("got %v", r.answers)
		}
	})
}

func TestWaitingIsBoundedInRoomAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(o *Options[string]) { o.MaxJobs, o.MaxWaiting, o.Timeout = 1, 2, 1500*time.Millisecond })
		r.send("a:runs", "a:waits", "a:too late", "a:no room")
		r.wantBatches(t, []string{"a:runs"}, []string{"a:waits"})
		if !errors.Is(r.answers["a:too late"], ErrBusy) || !errors.Is(r.answers["a:no room"], ErrBusy) {
			t.Errorf("got %v", r.answers)
		}
	})
}

func TestAStuckKeyWaitsAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(o *Options[string]) { o.Workers = 1 })
		r.stuck = "s"
		r.send("x", "a", "s:1", "as")
		time.Sleep(5 * time.Second)
		r.send("a:later")
		r.wantBatches(t, []string{"x"}, []string{"a"}, []string{"a:later"})
		if !errors.Is(r.answers["s:1"], ErrBusy) || !errors.Is(r.answers["as"], ErrBusy) {
			t.Errorf("got %v", r.answers)
		}

		time.Sleep(5 * time.Second)
		asked := time.Now()
		if err := r.Do("s:hopeless"); !errors.Is(err, ErrBusy) || time.Since(asked) != 0 {
			t.Errorf("a job on a key that has long been stuck got %v after %v", err, time.Since(asked))
		}

		r.mu.Lock()
		r.stuck, r.batches = "", nil
		r.mu.Unlock()
		time.Sleep(2 * time.Second) // the probe gets through
		r.send("s:2")
		r.wantBatches(t, []string{"s:2"})
	})
}

func TestCloseEndsAProbeAndTurnsJobsAway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(*Options[string]) {})
		r.stuck = "s"
		r.send("s")
		r.calls.Wait()
		r.Close()
		if err := r.Do("a"); !errors.Is(err, ErrBusy) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNothingStartsAfterClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, func(*Options[string]) {})
		r.send("a:running", "a:waiting")
		r.Close()
		time.Sleep(time.Minute) // past the check of the deadlines
		r.wantBatches(t, []string{"a:running"})
		if !errors.Is(r.answers["a:waiting"], ErrBusy) {
			t.Errorf("got %v", r.answers)
		}
	})
}

func TestAJobThatFailsOrPanicsDoesSoAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		damaged, outage := errors.New("damaged"), errors.New("outage")
		runs := 0
		b := New(Options[string]{
			Run: func(batch *Batch[string]) error {
				jobs := batch.Jobs
				switch runs++; {
				case slices.Contains(jobs, "panics"):
					panic("planted")
				case slices.Contains(jobs, "fails"):
					return damaged
				case slices.Contains(jobs, "down"):
					return outage
				}
				return nil
			},
			Isolate: func(err error) bool { return !errors.Is(err, outage) },
			Workers: 1, MaxJobs: 100, MaxWaiting: 100, Timeout: time.Second,
		})
		defer b.Close()
		errs := b.DoAll([]string{"a", "fails", "b", "c", "panics"})
		if errors.Join(errs[0], errs[2], errs[3]) != nil || !errors.Is(errs[1], damaged) || errs[4] == nil || !strings.Contains(errs[4].Error(), "planted") {
			t.Errorf("got %v", errs)
		}
		runs = 0
		if errs := b.DoAll([]string{"a", "down"}); runs != 1 || !errors.Is(errs[0], outage) {
			t.Errorf("an outage gave %v after %d runs", errs, runs)
		}
	})
}
