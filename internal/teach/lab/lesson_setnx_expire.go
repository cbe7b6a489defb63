package lab

func setnxExpire() Lesson {
	return Lesson{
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

		stock:     units{"mug": 1},
		cast:      aliceAndBob(lockInTwoCommands),
		schedule:  holderCrashes,
		condition: nobodyStuck(),

		strategy: "redis",
		source:   declaration{"platform/lock/redislock/redislock.go", "Lease"},
		guards:   stoppedBy("the expiry that came with the SET", did(crash), accepted(expiry), by("bob", did(takeLock))),
	}
}

func lockInTwoCommands(a *actor) string {
	key := a.stage.lockKey("mug")
	spin(func() bool { return a.redis("SETNX", key, a.Name) == "1" })
	a.redis("EXPIRE", key, 30)
	defer a.unlock("mug")
	return sell(a)
}
