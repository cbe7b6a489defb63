package lab

import (
	"database/sql"
	"fmt"

	"gorm.io/gorm"
)

func staleSnapshot() Lesson {
	return Lesson{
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
		Needs: MySQL,

		stock: units{"mug": 5},
		cast:  aliceAndBob(retryInOneTransaction),
		schedule: func(s *stage) {
			s.through("alice", read)
			s.finish("bob")
			s.finish("alice")
		},
		condition: condition{"nobody is told sold out while units are left", func(r Run) (string, bool) {
			turnedAway, available := r.countOf(told(soldOut)), r.now().Stock[0].Available
			return fmt.Sprintf("%s told sold out, with %s available", count(turnedAway, "buyer"), count(available, "mug")), turnedAway == 0 || available == 0
		}},

		strategy: "optimistic",
		source:   declaration{"shop/writepath.go", "commit"},
		guards:   stoppedBy("a new transaction, with a fresh read", refused(write), did(rollback), did(read), accepted(write)),
	}
}

func retryInOneTransaction(a *actor) string {
	return a.transaction(sql.LevelRepeatableRead, func(tx *gorm.DB) string {
		for range 3 {
			var row Stock
			must(tx.Raw("SELECT available, reserved, version FROM {skus} WHERE sku = 'mug'").Scan(&row).Error)
			const take = "UPDATE {skus} SET available = ?, reserved = ?, version = ? WHERE sku = 'mug' AND version = ?"
			if row.Available > 0 && exec(tx, take, row.Available-1, row.Reserved+1, row.Version+1, row.Version) == 1 {
				a.insertOrder(tx)
				return ordered
			}
		}
		return soldOut
	})
}
