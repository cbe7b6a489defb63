package lessons

import (
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func noLock() lab.Lesson {
	return lab.Lesson{
		ID:       "no-lock",
		Title:    "Two buyers, one mug",
		Term:     "overselling (超卖)",
		Question: "Each buyer checks that a mug is left before taking it. How can both get the last one?",
		Mistake:  "read, check, write",
		Harm:     "both get the last unit",
		Fix:      "any guard",
		Why: "A check is true only at the moment of the read. Both buyers read 1 before either writes, so both pass, and " +
			"the second write overwrites the first. The stock row even balances: only the orders show the harm. Every guard " +
			"closes the same gap, either by making the second buyer wait, or by making the second write fail.",
		Cost: "Buyers of one SKU take turns, so it sells no faster than one commit follows another. " +
			"The service makes up for that with group commit: all the orders that are waiting share one transaction.",
		ReadNext:    "docs/examples/textbook/main.go is the whole order flow in one short file: token, guard, stock, order and cancel.",
		Playable:    true,
		AnyStrategy: true,

		Stock:     lab.Units{"mug": 1},
		Roles:     aliceAndBob(sell),
		Schedule:  bothReadFirst,
		Condition: notOversold(),

		Strategy: "pessimistic",
		Guards: []lab.Guard{
			{Name: "the row lock of FOR UPDATE", Signs: []lab.Sign{saying("FOR UPDATE", keptOut(string(lab.MySQL)))}},
			{Name: "the row lock", Signs: []lab.Sign{keptOut(string(lab.MySQL))}},
			{Name: "SQLite's write lock, which stands in for FOR UPDATE", Signs: []lab.Sign{keptOut("SQLite")}},
			{Name: "the lock in Redis", Signs: []lab.Sign{keptOut(lab.InRedis)}},
			{Name: "the lock row", Signs: []lab.Sign{keptOut(lab.InLockTable)}},
			{Name: "the lock in ZooKeeper", Signs: []lab.Sign{keptOut(lab.InZooKeeper)}},
			{Name: "the condition available >= n", Signs: []lab.Sign{saying("available >=", refused(tap.Write))}},
			{Name: "the version check", Signs: []lab.Sign{saying("AND version =", refused(tap.Write))}},
			{Name: "the condition of the UPDATE", Signs: []lab.Sign{refused(tap.Write)}},
		},

		MistakeCode:  show(blindWrite),
		FixCode:      strategyCode("pessimistic"),
		StrategyCode: strategyCode,
	}
}
