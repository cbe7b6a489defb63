package lessons

import (
	"database/sql"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func transactionOnly() lab.Lesson {
	return lab.Lesson{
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
		Needs: lab.MySQL,

		Stock:     lab.Units{"mug": 1},
		Roles:     aliceAndBob(sellInTransaction),
		Schedule:  bothReadFirst,
		Condition: notOversold(),

		Strategy: "pessimistic",
		Guards:   stoppedBy("the row lock of FOR UPDATE", saying("FOR UPDATE", keptOut(string(lab.MySQL)))),

		MistakeCode: show(own("sellInTransaction", ""), own("takeStock", "SELECT")).At(by("bob", did(tap.Read))),
		FixCode:     strategyCode("pessimistic"),
	}
}

func sellInTransaction(a *lab.Actor) string {
	return a.Transaction(sql.LevelRepeatableRead, sell)
}
