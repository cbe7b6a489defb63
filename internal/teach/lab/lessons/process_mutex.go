package lessons

import (
	"fmt"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func processMutex() lab.Lesson {
	roles := append(aliceAndBob(sellUnderMutex), buyer("carol", lab.Left, sellUnderMutex, mugs(1)))
	for i := range roles {
		roles[i].Task += fmt.Sprint(" at instance ", roles[i].Lane+1)
	}
	return lab.Lesson{
		ID:       "process-mutex",
		Title:    "A mutex guards one process",
		Term:     "distributed lock (分布式锁)",
		Question: "A mutex around the sale passed every test. What changes when a second instance starts?",
		Mistake:  "a mutex in the process",
		Harm:     "two instances oversell",
		Fix:      "one lock that both share",
		Why: "A mutex lives in one process's memory. It does keep carol out, who came to alice's instance. But bob came " +
			"to the other, which has a mutex of its own, and that one is free. A lock excludes only those who ask the " +
			"same place for it, so it has to live where every instance can reach it.",
		Cost:     "Two round trips to Redis for each commit, and a lock that can outlive its holder: the next lessons are about that.",
		Playable: true,

		Stock: lab.Units{"mug": 1},
		Roles: roles,
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Read)
			s.Through("carol", tap.Read)
			s.Through("bob", tap.Read)
			s.Finish("alice")
			s.Finish("bob")
		},
		Condition: notOversold(),

		Strategy: "redis",
		Guards: []lab.Guard{
			{Name: "the lock in Redis, which the second instance asks too", Signs: []lab.Sign{by("bob", keptOut(lab.InRedis))}},
			{Name: "the lock in Redis", Signs: []lab.Sign{keptOut(lab.InRedis)}},
		},

		MistakeCode: show(own("sellUnderMutex", "TryLockMutex")).At(by("bob", did(tap.TakeLock))),
		FixCode:     show(askForLock),
	}
}

func sellUnderMutex(a *lab.Actor) string {
	spin(a.TryLockMutex)
	outcome := sell(a)
	a.UnlockMutex()
	return outcome
}
