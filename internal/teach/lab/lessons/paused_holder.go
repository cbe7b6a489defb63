package lessons

import (
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func pausedHolder() lab.Lesson {
	return lab.Lesson{
		ID:       "paused-holder",
		Title:    "The watchdog sleeps too",
		Term:     "fencing (栅栏令牌)",
		Question: "The lock has an owner, a lease and a watchdog. What if the whole process is paused for longer than the lease?",
		Mistake:  "trusting the lock",
		Harm:     "a stale write oversells",
		Fix:      "the fence",
		Why: "A frozen virtual machine, a long garbage collection or SIGSTOP stops the watchdog along with the work. " +
			"Alice does not know that time has passed, and asking the lock first would not help, since the pause " +
			"can come after the answer. Only the database can refuse a stale write, so the UPDATE names the version " +
			"that was read. The lock makes conflicts rare, and the fence makes them harmless.",
		Cost:     "One column and one condition. Every writer must raise the version.",
		Playable: true,

		Stock: lab.Units{"mug": 1},
		Roles: aliceAndBob(trustTheLock),
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Read)
			s.ExpireLeases()
			s.Finish("bob")
			s.Finish("alice")
		},
		Condition: notOversold(),

		Strategy: "redis",
		Guards:   theFence(),

		MistakeCode: show(own("trustTheLock", ""), blindWrite),
		FixCode:     show(versionCheck, shipped("stock", "Locked.Guard", "")),
	}
}

// trustTheLock uses the service's own lock, watchdog and all.
func trustTheLock(a *lab.Actor) string {
	locker, done := a.OpenLocker("redis")
	defer done()
	held := lab.Get(locker.Lock(a.Ctx, tap.LockName("mug")))
	defer release(held)
	a.DB = a.DB.WithContext(held.Context())
	return sell(a)
}

func theFence() []lab.Guard {
	return stoppedBy("the fence", accepted(tap.Expiry), saying("AND version =", refused(tap.Write)))
}
