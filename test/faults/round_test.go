//go:build linux

package faults

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lockstock/internal/platform/millis"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

const (
	resumeWithin = 15 * time.Second
	// The next two end a test that is stuck, and measure nothing.
	giveUpAfter  = 90 * time.Second
	settleWithin = 30 * time.Second
)

// A plan says how a round's shop is set up, and what befalls it.
type plan struct {
	seed     uint64
	strategy string
	lockTTL  time.Duration
	binary   string // empty for the program as it stands
	faults   []fault
}

// A round is one shop that meets several faults in turn, so that damage can add up.
type round struct {
	plan
	t          *testing.T
	stack      *stack
	deployment *apptest.Deployment
	db         tables
	name       *movingName // by which the instances reach MySQL, unless it is a group
	instances  [2]*instance
	subscriber *subscriber
	journal    journal

	choices *rand.Rand
	visits  atomic.Uint64
	newest  atomic.Pointer[receipt] // unless the witness has asked about it
	busy    sync.WaitGroup          // customers
	ctx     context.Context
	end     context.CancelFunc // sends the customers home

	// About the current fault.
	opened  millis.Time     // when the doors were
	slowest time.Duration   // of the resumptions
	missed  *[2]millis.Time // the period whose events were wiped

	mu       sync.Mutex
	breaches map[promise][]string
}

// play runs a plan until a promise is broken, and returns the breaches. It calls survived after each fault that broke none.
func play(t *testing.T, s *stack, p plan, survived func(fault, time.Duration)) map[promise][]string {
	r := newRound(t, s, p)
	w := &witness{round: r}
	for _, f := range p.faults {
		r.opened, r.slowest, r.missed = now(), 0, nil
		closeDoors, stopWatching := r.openDoors(), w.watch()
		r.pause(400*time.Millisecond, 900*time.Millisecond)
		f.strike(r, r.choices.IntN(2))
		healed := time.Now()
		r.mustSell(healed, r.instances[:]...)
		stopWatching()
		closeDoors()
		r.check()
		if len(r.breaches) > 0 {
			load, _ := os.ReadFile("/proc/loadavg") // it helps to tell a slow shop from a starved one
			t.Logf("%s broke a promise, at a load average of %s", f.name, load)
			break
		}
		for _, in := range r.instances {
			awaitReady(t, in.site())
		}
		t.Logf("%-22s lasted %4.1f s, resumed in %4.1f s, settled in %4.1f s; %d tokens so far",
			f.name, healed.Sub(r.opened.UTC()).Seconds(), r.slowest.Seconds(), time.Since(healed).Seconds(), len(r.journal.purchases))
		survived(f, r.slowest)
	}
	return r.breaches
}

func newRound(t *testing.T, s *stack, p plan) *round {
	r := &round{
		plan: p, t: t, stack: s, deployment: apptest.NewDeployment(t), choices: rand.New(rand.NewPCG(p.seed, 0)),
		journal:  journal{purchases: map[string]*purchase{}, stocked: map[string]int64{}},
		breaches: map[promise][]string{},
	}
	// The sweep would hide a lost message, so it runs only where messages are meant to be lost.
	sweep := "0"
	for _, f := range p.faults {
		if f.losesMessages {
			sweep = "1s"
		}
	}
	settings := []string{"LOCKSTOCK_STRATEGY=" + p.strategy, "LOCKSTOCK_LOCK_TTL=" + p.lockTTL.String(), "LOCKSTOCK_ORDER_TIMEOUT=1s", "LOCKSTOCK_SWEEP_INTERVAL=" + sweep}
	if s.cluster == nil {
		r.name = newMovingName(t, s.primary.address())
	}
	for i := range r.instances {
		if s.cluster == nil {
			r.instances[i] = newInstance(t, r.name.leadTo(r.deployment), p.binary, settings...)
		} else {
			r.instances[i] = startInstance(t, r.deployment.Secret, p.binary, append(s.cluster.settingsOf(t, r.deployment), settings...))
		}
		awaitReady(t, r.instances[i].site())
	}
	r.db, r.subscriber = openDatabase(t, r.deployment), subscribe(t, r.deployment.Namespace)
	r.ctx, r.end = context.WithCancel(t.Context())
	t.Cleanup(r.busy.Wait)
	r.stock(tally, 0)
	r.stock(bread, 1_000_000)
	r.stock(milk, 1_000_000)
	r.stock(scarce, 5, `"unpaid_limit":6`)
	r.stock(limited, 1000, `"stock_sku":"`+bread+`"`, apptest.OpenFlash(fmt.Sprintf(`"per_buyer":%d`, perBuyer)))
	return r
}

func (r *round) stock(sku string, units int64, more ...string) {
	r.instances[0].site().Stock(sku, units, more...)
	r.journal.addStock(sku, units)
}

// pause is how long a fault lasts, or the calm before it.
func (r *round) pause(least, most time.Duration) {
	sleep(r.ctx, least+r.choices.N(most-least))
}

// await waits for a fault to take hold.
func (r *round) await(what string, holds func() bool) {
	r.t.Helper()
	testenv.Eventually(r.t, what, func() bool { return r.ctx.Err() != nil || holds() })
}

// now is also the database's time, since the servers run on this machine.
func now() millis.Time { return millis.Of(time.Now()) }
