package lessons

import (
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func setnxExpire() lab.Lesson {
	return lab.Lesson{
		ID:       "setnx-expire",
		Title:    "Two commands to take one lock",
		Term:     "atomicity (原子性)",
		Question: "SETNX takes the lock, and EXPIRE frees it if the holder dies. When is the worst moment to die?",
		Mistake:  "SETNX, then EXPIRE",
		Harm:     "a crash locks for ever",
		Fix:      "SET NX PX",
		Why: "Between the two commands the key exists and has no expiry. A process that dies just then leaves a lock " +
			"that nothing will ever remove, and the SKU is off sale until a person notices. SET can create the key " +
			"and give it its expiry (EX or PX) in one command, so there is no such moment. The service sends it through redsync.",
		Cost: "One round trip fewer. The lock is now a lease, though, and a lease can end under a holder who is still alive.",

		Stock:     lab.Units{"mug": 1},
		Roles:     aliceAndBob(lockInTwoCommands),
		Schedule:  holderCrashes,
		Condition: nobodyStuck(),

		Strategy: "redis",
		Guards:   stoppedBy("the expiry that came with the SET", did(tap.Crash), accepted(tap.Expiry), by("bob", did(tap.TakeLock))),

		MistakeCode: show(own("lockInTwoCommands", `"EXPIRE"`)).At(did(tap.Crash)),
		FixCode: show(shipped("platform/lock/redislock", "lease.Acquire", "TryLockContext"),
			shipped("platform/lock/redislock", "Backend.Lease", "")).At(did(tap.TakeLock)),
	}
}

func lockInTwoCommands(a *lab.Actor) string {
	key := a.LockKey("mug")
	spin(func() bool { return a.Do("SETNX", key, a.Name) == "1" })
	a.Do("EXPIRE", key, 30)
	defer releaseLock(a, "mug")
	return sell(a)
}
