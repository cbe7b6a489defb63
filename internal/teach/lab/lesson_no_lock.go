package lab

func noLock() Lesson {
	return Lesson{
		ID:       "no-lock",
		Title:    "Two buyers, one mug",
		Term:     "overselling (超卖)",
		Question: "Each buyer checks that a mug is left before taking it. How can both get the last one?",
		Mistake:  "read, check, write",
		Harm:     "both get the last unit",
		Fix:      "any guard",
		Why: "A check is true only at the moment of the read. Both buyers read 1 before either writes, so both pass, and " +
			"the second write covers up the first. The stock row even balances: only the orders show the harm. Every guard " +
			"closes the same gap, either by making the second buyer wait, or by making the second write fail.",
		Cost: "Buyers of one SKU take turns, so it sells no faster than one commit follows another. " +
			"The service wins that back by putting every waiting order into each commit.",
		Playable:    true,
		AnyStrategy: true,

		stock:     units{"mug": 1},
		cast:      aliceAndBob(sell),
		schedule:  bothReadFirst,
		condition: notOversold(),

		strategy: "pessimistic",
		source:   sourceOfStrategy("pessimistic"),
		guards: []guard{
			{"the row lock of FOR UPDATE", []sign{saying("FOR UPDATE", keptOut(string(MySQL)))}},
			{"the row lock", []sign{keptOut(string(MySQL))}},
			{"SQLite's write lock, which stands in for FOR UPDATE", []sign{keptOut("SQLite")}},
			{"the lock in Redis", []sign{keptOut(inRedis)}},
			{"the lock row", []sign{keptOut(inLockTable)}},
			{"the lock in ZooKeeper", []sign{keptOut(inZooKeeper)}},
			{"the condition available >= n", []sign{saying("available >=", refused(write))}},
			{"the version check", []sign{saying("AND version =", refused(write))}},
			{"the condition of the UPDATE", []sign{refused(write)}},
		},
	}
}
