package lab

func weakCondition() Lesson {
	return Lesson{
		ID:       "weak-condition",
		Title:    "Some left is not enough left",
		Term:     "conditional update (条件更新)",
		Question: "The UPDATE is one atomic statement, and says WHERE available > 0. Can it still oversell?",
		Mistake:  "WHERE available > 0",
		Harm:     "sells 3 of the last 1",
		Fix:      "WHERE available >= n",
		Why: "The database does test the condition and write in one step, but it tests only what it is asked. Both " +
			"buyers see 4 mugs and want 3. After alice there is 1, which is more than 0, so bob takes 3 of it. " +
			"The condition has to repeat all that the decision relied on. A test that buys one unit at a time never shows this.",
		Cost: "Nothing more. But a count is all that it guards: the price that was read, and a limit for each buyer, need conditions of their own.",

		stock:     units{"mug": 4},
		prepare:   useTableWithoutCheck,
		cast:      []role{buyer("alice", left, sellIfAnyLeft, mugs(3)), buyer("bob", right, sellIfAnyLeft, mugs(3))},
		schedule:  bothReadFirst,
		condition: notOversold(),

		strategy: "atomic",
		source:   sourceOfStrategy("atomic"),
		guards:   stoppedBy("the condition available >= n", saying("available >= 3", refused(write))),
	}
}

func sellIfAnyLeft(a *actor) string {
	available, wanted := int64(0), a.cart[0].Quantity
	must(a.db().Raw("SELECT available FROM {stock} WHERE sku = 'mug'").Scan(&available).Error)
	const take = "UPDATE {stock} SET available = available - ?, reserved = reserved + ? WHERE sku = 'mug' AND available > 0"
	if available < wanted || exec(a.db(), take, wanted, wanted) == 0 {
		return soldOut
	}
	a.insertOrder(a.db())
	return ordered
}

// useTableWithoutCheck gives the mistake a table that can go below zero, which the shop's own cannot.
func useTableWithoutCheck(s *stage) {
	if s.side == theMistake {
		exec(s.db(), "CREATE TABLE IF NOT EXISTS {stock} (sku VARCHAR(32) PRIMARY KEY, available INT, reserved INT, sold INT, version INT)")
		exec(s.db(), "INSERT INTO {stock} SELECT sku, available, reserved, sold, version FROM {skus}")
		s.stockTable = "{stock}"
	}
}
