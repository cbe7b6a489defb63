package lessons

import (
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func weakCondition() lab.Lesson {
	return lab.Lesson{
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

		Stock:     lab.Units{"mug": 4},
		Setup:     useTableWithoutCheck,
		Roles:     []lab.Role{buyer("alice", lab.Left, sellIfAnyLeft, mugs(3)), buyer("bob", lab.Right, sellIfAnyLeft, mugs(3))},
		Schedule:  bothReadFirst,
		Condition: notOversold(),

		Strategy: "atomic",
		Guards:   stoppedBy("the condition available >= n", saying("available >= 3", refused(tap.Write))),

		MistakeCode: show(own("sellIfAnyLeft", "available > 0")),
		FixCode:     strategyCode("atomic"),
	}
}

func sellIfAnyLeft(a *lab.Actor) string {
	stock, available, wanted := a.Scheduler.StockTable, int64(0), a.Cart[0].Quantity
	lab.Must(a.DB.Raw("SELECT available FROM " + stock + " WHERE sku = 'mug'").Scan(&available).Error)
	if available < wanted {
		return soldOut
	}
	rows := a.Exec("UPDATE "+stock+" SET available = available - ?, reserved = reserved + ? WHERE sku = 'mug' AND available > 0", wanted, wanted)
	if rows == 0 {
		return soldOut
	}
	insertOrder(a)
	return ordered
}

// useTableWithoutCheck gives the mistake a table that can go below zero, which the shop's own cannot.
func useTableWithoutCheck(s *lab.Scheduler) {
	if s.Side == lab.Broken {
		s.StockTable = s.Control.Database.Prefixed("stock")
		lab.Must(s.DB().Exec("CREATE TABLE IF NOT EXISTS " + s.StockTable + " (sku VARCHAR(32) PRIMARY KEY, available INT, reserved INT, sold INT, version INT)").Error)
		lab.Must(s.DB().Exec("INSERT INTO " + s.StockTable + " SELECT sku, available, reserved, sold, version FROM {skus}").Error)
	}
}
