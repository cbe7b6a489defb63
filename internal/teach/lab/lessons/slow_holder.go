package lessons

import (
	"time"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func slowHolder() lab.Lesson {
	const lease = 1500 * time.Millisecond
	return lab.Lesson{
		ID:       "slow-holder",
		Title:    "The work outlasts the lease",
		Term:     "watchdog (看门狗)",
		Question: "The lease is 1.5 s, and today the work takes longer. Who tells the holder?",
		Mistake:  "a lease of fixed length",
		Harm:     "two holders oversell",
		Fix:      "a watchdog",
		Why: "Nobody does. Redis drops the key, bob takes the lock, and alice continues as if she had it. No length is " +
			"right: a short lease ends under slow work, and a long one keeps everyone out after a crash. A watchdog " +
			"renews a short lease every third of its length, for as long as the holder lives.",
		Cost: "A timer for each hold, and a round trip for each renewal. A holder that hangs but lives keeps its lock, so the work needs a deadline.",

		Stock: lab.Units{"mug": 1},
		Lease: lease,
		Roles: aliceAndBob(sellUnderFixedLease),
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Read)
			s.WorkFor(lease*7/6, "alice's work takes 1.75s")
			s.Finish("bob")
			s.Finish("alice")
		},
		Condition: notOversold(),

		Strategy: "redis",
		Guards:   stoppedBy("the watchdog, which kept the lease alive", accepted(tap.Renew), refused(tap.Expiry), by("bob", keptOut(lab.InRedis))),

		MistakeCode: show(own("sellUnderFixedLease", ""), own("takeLock", `"PX"`)).At(did(tap.TakeLock)),
		FixCode:     show(shipped("platform/lock", "grant.renew", "g.lease.Renew")).At(did(tap.Renew)),
	}
}

func sellUnderFixedLease(a *lab.Actor) string {
	takeLock(a, "mug")
	defer releaseLock(a, "mug")
	return sell(a)
}
