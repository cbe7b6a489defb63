package lab

func pausedHolder() Lesson {
	return Lesson{
		ID:       "paused-holder",
		Title:    "The watchdog sleeps too",
		Term:     "fencing (栅栏令牌)",
		Question: "The lock has an owner, a lease and a watchdog. What if the whole process is paused for longer than the lease?",
		Mistake:  "trusting the lock",
		Harm:     "a stale write oversells",
		Fix:      "the fence",
		Why: "A frozen virtual machine, a long garbage collection or SIGSTOP stops the watchdog along with the work. " +
			"Alice wakes with no idea that time has passed, and asking the lock first would not help, since the pause " +
			"can come after the answer. Only the database can refuse a stale write, so the UPDATE names the version " +
			"that was read. The lock makes conflicts rare, and the fence makes them harmless.",
		Cost:     "One column and one condition. Every writer must raise the version.",
		Playable: true,

		stock: units{"mug": 1},
		cast:  aliceAndBob(trustTheLock),
		schedule: func(s *stage) {
			s.through("alice", read)
			s.outliveLeases()
			s.finish("bob")
			s.finish("alice")
		},
		condition: notOversold(),

		strategy: "redis",
		source:   sourceOfStrategy("redis"),
		guards:   stoppedBy("the fence", accepted(expiry), saying("AND version =", refused(write))),
	}
}

// trustTheLock uses the service's own lock, watchdog and all.
func trustTheLock(a *actor) string {
	locker, done := a.locker("redis")
	defer done()
	held := got(locker.Lock(a.ctx, lockName("mug")))
	defer release(held)
	return a.sell(a.db().WithContext(held.Context()))
}
