package lessons

import (
	"database/sql"
	"fmt"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

func staleSnapshot() lab.Lesson {
	return lab.Lesson{
		ID:       "stale-snapshot",
		Title:    "Retrying inside a snapshot",
		Term:     "optimistic locking (乐观锁)",
		Question: "The version check fails, so the code reads again and retries. Why does it fail every time?",
		Mistake:  "retries in one snapshot",
		Harm:     "sold out with stock left",
		Fix:      "a new transaction each try",
		Why: "At REPEATABLE READ the first SELECT fixes a snapshot, and every later one returns the same row. An UPDATE " +
			"tests the row as it is now. So alice keeps reading the old version and comparing it with the new one, until " +
			"she gives up. A retry is worth making only with a fresh read, so the loop belongs outside the transaction.",
		Cost:  "Each conflict wastes a read, a write and a rollback, and on a hot row most attempts conflict.",
		Needs: lab.MySQL,

		Stock: lab.Units{"mug": 5},
		Roles: aliceAndBob(retryInOneTransaction),
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Read)
			s.Finish("bob")
			s.Finish("alice")
		},
		Condition: lab.Condition{Rule: "nobody is told sold out while units are left", Check: func(r lab.Run) (string, bool) {
			turnedAway, available := countOf(r, told(soldOut)), r.Now().Stock[0].Available
			return fmt.Sprintf("%s told sold out, with %s available", plural.Count(turnedAway, "buyer"), plural.Count(available, "mug")), turnedAway == 0 || available == 0
		}},

		Strategy: "optimistic",
		Guards:   stoppedBy("a new transaction, with a fresh read", refused(tap.Write), did(tap.Rollback), did(tap.Read), accepted(tap.Write)),

		MistakeCode: show(own("retryInOneTransaction", "SELECT")).At(refused(tap.Write), did(tap.Read)),
		FixCode:     show(shipped("service", "Service.commitWithRetries", "s.commit(")).At(did(tap.Rollback), did(tap.Read)),
	}
}

func retryInOneTransaction(a *lab.Actor) string {
	return a.Transaction(sql.LevelRepeatableRead, func(a *lab.Actor) string {
		for range 3 {
			var row lab.Stock
			lab.Must(a.DB.Raw("SELECT available, reserved, version FROM {skus} WHERE sku = 'mug'").Scan(&row).Error)
			const take = "UPDATE {skus} SET available = ?, reserved = ?, version = ? WHERE sku = 'mug' AND version = ?"
			if row.Available > 0 && a.Exec(take, row.Available-1, row.Reserved+1, row.Version+1, row.Version) == 1 {
				insertOrder(a)
				return ordered
			}
		}
		return soldOut
	})
}
