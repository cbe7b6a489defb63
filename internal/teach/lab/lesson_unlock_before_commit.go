package lab

import (
	"database/sql"

	"gorm.io/gorm"
)

func unlockBeforeCommit() Lesson {
	return Lesson{
		ID:       "unlock-before-commit",
		Title:    "The lock inside the transaction",
		Term:     "transaction boundary (事务边界)",
		Question: "The lock covers the read and the write, and a transaction covers all three. What does the next holder read?",
		Mistake:  "unlock, then COMMIT",
		Harm:     "the next reads old stock",
		Fix:      "COMMIT, then unlock",
		Why: "Until COMMIT, nobody else can see the write. Bob gets the lock in the gap, reads the old count, and sells " +
			"the same mug. The lock worked; it ended too soon. This is what comes of locking inside a function that a " +
			"framework wraps in a transaction. The lock goes outside, so in this service the strategy owns the transaction.",
		Cost:  "The lock is held while the commit reaches the disk, which is most of the time that it is held.",
		Needs: MySQL,

		stock: units{"mug": 1},
		cast: aliceAndBob(func(a *actor) string {
			return a.transaction(sql.LevelReadCommitted, func(tx *gorm.DB) string {
				a.lock("mug")
				defer a.unlock("mug")
				return a.sell(tx)
			})
		}),
		schedule: func(s *stage) {
			s.before("alice", commit)
			s.through("bob", read)
			s.finish("alice")
		},
		condition: notOversold(),

		strategy: "redis",
		source:   sourceOfStrategy("redis"),
		guards:   stoppedBy("the lock, still held at COMMIT", by("alice", did(write)), by("bob", keptOut(inRedis))),
	}
}
