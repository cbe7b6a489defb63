package lessons

import (
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func reentrancy() lab.Lesson {
	roles := aliceAndBob(lockTwice)
	for i := range roles {
		roles[i].Fix = lockTwiceReentrantly
	}
	return lab.Lesson{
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

		Stock: lab.Units{"mug": 2},
		Roles: roles,
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Read)
			s.Through("bob", tap.TakeLock)
			s.Finish("alice")
		},
		Condition: nobodyStuck(),

		FixCode: lab.Declaration{File: "platform/lock/locker.go", Name: "enter"},
		Guards:  stoppedBy("the hold in the context", by("alice", did(tap.TakeLock)), by("alice", did(tap.Reenter))),
	}
}

func lockTwice(a *lab.Actor) string {
	takeLock(a, "mug")
	defer releaseLock(a, "mug")

	takeLock(a, "mug")
	defer releaseLock(a, "mug")
	return sell(a)
}

func lockTwiceReentrantly(a *lab.Actor) string {
	locker, done := a.OpenLocker("redis")
	defer done()

	outer := lab.Get(locker.Lock(a.Ctx, tap.LockName("mug")))
	defer release(outer)

	inner := lab.Get(locker.Lock(outer.Context(), tap.LockName("mug")))
	defer release(inner)
	a.Note(tap.Reenter, "Lock(mug) again", "entered, nothing sent")
	return sell(a)
}
