package lab

import "database/sql"

func transactionOnly() Lesson {
	return Lesson{
		ID:       "transaction-only",
		Title:    "A transaction is not a lock",
		Term:     "lost update (丢失更新)",
		Question: "The read and the write now share a transaction, at REPEATABLE READ. Is that enough?",
		Mistake:  "a transaction alone",
		Harm:     "both get the last unit",
		Fix:      "FOR UPDATE",
		Why: "A plain SELECT reads from a snapshot and locks nothing, so both transactions see 1. An UPDATE does lock the " +
			"row, but by then the decision has been made, and MySQL applies it to whatever the row has become. " +
			"FOR UPDATE takes the lock at the read: bob waits there, and then reads what alice committed.",
		Cost:  "The row stays locked from the read until COMMIT, and each waiter keeps a database connection.",
		Needs: MySQL,

		stock:     units{"mug": 1},
		cast:      aliceAndBob(func(a *actor) string { return a.transaction(sql.LevelRepeatableRead, a.sell) }),
		schedule:  bothReadFirst,
		condition: notOversold(),

		strategy: "pessimistic",
		source:   sourceOfStrategy("pessimistic"),
		guards:   stoppedBy("the row lock of FOR UPDATE", saying("FOR UPDATE", keptOut(string(MySQL)))),
	}
}
