package lab

import "time"

func slowHolder() Lesson {
	const lease = 1500 * time.Millisecond
	return Lesson{
		ID:       "slow-holder",
		Title:    "The work outlasts the lease",
		Term:     "watchdog (看门狗)",
		Question: "The lease is 1.5 s, and today the work takes longer. Who tells the holder?",
		Mistake:  "a lease of fixed length",
		Harm:     "two holders oversell",
		Fix:      "a watchdog",
		Why: "Nobody does. Redis drops the key, bob takes the lock, and alice carries on as if she had it. No length is " +
			"right: a short lease ends under slow work, and a long one keeps everyone out after a crash. A watchdog " +
			"renews a short lease every third of its length, for as long as the holder lives.",
		Cost: "A timer for each hold, and a round trip for each renewal. A holder that hangs but lives keeps its lock, so the work needs a deadline.",

		stock: units{"mug": 1},
		lease: lease,
		cast: aliceAndBob(func(a *actor) string {
			a.lock("mug")
			defer a.unlock("mug")
			return sell(a)
		}),
		schedule: func(s *stage) {
			s.through("alice", read)
			s.workFor(lease*7/6, "alice's work takes 1.75s")
			s.finish("bob")
			s.finish("alice")
		},
		condition: notOversold(),

		strategy: "redis",
		source:   declaration{"platform/lock/watchdog.go", "renew"},
		guards:   stoppedBy("the watchdog, which kept the lease alive", accepted(renew), refused(expiry), by("bob", keptOut(inRedis))),
	}
}
