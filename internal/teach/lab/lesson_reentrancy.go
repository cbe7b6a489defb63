package lab

func reentrancy() Lesson {
	cast := aliceAndBob(lockTwice)
	for i := range cast {
		cast[i].fix = lockTwiceReentrantly
	}
	return Lesson{
		ID:       "reentrancy",
		Title:    "Waiting for yourself",
		Term:     "reentrant lock (可重入锁)",
		Question: "Checkout locks the mug, and calls a function that locks the mug too. Who does it wait for?",
		Mistake:  "locking what you hold",
		Harm:     "a holder waits for itself",
		Fix:      "a reentrant lock",
		Why: "SET NX knows that the key exists, and not that the one who asks put it there. So alice waits for a release " +
			"that only she can make, until her lease ends and the outer function is left unguarded. A reentrant lock " +
			"recognises its holder and counts the entries, and only the last unlock releases. Go has no thread identity, so the context carries the hold.",
		Cost: "No round trip, since the count is kept in the process. Nested code must be handed the hold's context.",

		stock: units{"mug": 2},
		cast:  cast,
		schedule: func(s *stage) {
			s.through("alice", read)
			s.through("bob", takeLock)
			s.finish("alice")
		},
		condition: nobodyStuck(),

		source: declaration{"platform/lock/locker.go", "enter"},
		guards: stoppedBy("the hold in the context", by("alice", did(takeLock)), by("alice", did(reenter))),
	}
}

func lockTwice(a *actor) string {
	a.lock("mug")
	defer a.unlock("mug")

	a.lock("mug")
	defer a.unlock("mug")
	return sell(a)
}

func lockTwiceReentrantly(a *actor) string {
	locker, done := a.locker("redis")
	defer done()

	outer := got(locker.Lock(a.ctx, lockName("mug")))
	defer release(outer)

	inner := got(locker.Lock(outer.Context(), lockName("mug")))
	defer release(inner)
	a.note(reenter, "Lock(mug) again", "entered, nothing sent")
	return sell(a)
}
