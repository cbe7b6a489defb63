package lessons

import (
	"database/sql"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func unlockBeforeCommit() lab.Lesson {
	return lab.Lesson{
		ID:       "unlock-before-commit",
		Title:    "The lock inside the transaction",
		Term:     "transaction boundary (事务边界)",
		Question: "The lock covers the read and the write, and a transaction covers all three. What does the next holder read?",
		Mistake:  "unlock, then COMMIT",
		Harm:     "the next reads old stock",
		Fix:      "COMMIT, then unlock",
		Why: "Until COMMIT, nobody else can see the write. Bob gets the lock in the gap, reads the old count, and sells " +
			"the same mug. The lock worked; it ended too soon. This happens when you lock inside a function that a " +
			"framework wraps in a transaction. The lock goes outside, so in this service the strategy owns the transaction.",
		Cost:  "The lock is held while the commit reaches the disk, which is most of the time that it is held.",
		Needs: lab.MySQL,

		Stock: lab.Units{"mug": 1},
		Roles: aliceAndBob(lockInsideTransaction),
		Schedule: func(s *lab.Scheduler) {
			s.Before("alice", tap.Commit)
			s.Through("bob", tap.Read)
			s.Finish("alice")
		},
		Condition: notOversold(),

		Strategy: "redis",
		Guards:   stoppedBy("the lock, still held at COMMIT", by("alice", did(tap.Write)), by("bob", keptOut(lab.InRedis))),

		MistakeCode: show(own("lockInsideTransaction", "releaseLock")).At(did(tap.Unlock)),
		FixCode:     show(shipped("stock", "Locked.Guard", "guard.unlock =")).At(did(tap.Commit), did(tap.Unlock)),
	}
}

func lockInsideTransaction(a *lab.Actor) string {
	return a.Transaction(sql.LevelReadCommitted, func(a *lab.Actor) string {
		takeLock(a, "mug")
		outcome := sell(a)
		releaseLock(a, "mug")
		return outcome
	}) // COMMIT is sent here
}
