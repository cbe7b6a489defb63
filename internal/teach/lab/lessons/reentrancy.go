package lessons

import (
	"context"

	"lockstock/internal/platform/lock"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func reentrancy() lab.Lesson {
	roles := aliceAndBob(checkout)
	for i := range roles {
		roles[i].Fix = checkoutReentrantly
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
			s.Through("alice", tap.Write)
			s.Before("alice", tap.Other) // the inner function has unlocked
			s.Through("bob", tap.TakeLock)
			s.Finish("alice")
		},
		Condition: nobodyStuck(),

		Guards: stoppedBy("the hold in the context: one SET served both locks, and it outlasts the inner unlock",
			by("alice", did(tap.TakeLock)), by("alice", did(tap.Write)), by("bob", keptOut(lab.InRedis))),

		MistakeCode: show(own("checkout", ""), own("reserve", "takeLock")),
		FixCode: show(own("checkoutReentrantly", "held.Context()"), own("reserveReentrantly", ""),
			shipped("platform/lock", "Locker.enter", "")).At(by("alice", did(tap.Read))),
	}
}

func checkout(a *lab.Actor) string {
	takeLock(a, "mug")
	defer releaseLock(a, "mug")
	return orderIf(a, reserve(a))
}

func reserve(a *lab.Actor) bool {
	takeLock(a, "mug")
	defer releaseLock(a, "mug")
	return takeStock(a)
}

func checkoutReentrantly(a *lab.Actor) string {
	locker, done := a.OpenLocker("redis")
	defer done()
	held := lab.Get(locker.Lock(a.Ctx, tap.LockName("mug")))
	defer release(held)
	return orderIf(a, reserveReentrantly(held.Context(), a, locker))
}

func reserveReentrantly(ctx context.Context, a *lab.Actor, locker *lock.Locker) bool {
	held := lab.Get(locker.Lock(ctx, tap.LockName("mug")))
	defer release(held)
	return takeStock(a)
}
