package lab

import "lockstock/internal/platform/database"

func lockRowCrash() Lesson {
	return Lesson{
		ID:       "lock-row-crash",
		Title:    "A row that nobody deletes",
		Term:     "database lock table (数据库锁表)",
		Question: "INSERT locks, the unique key keeps others out, and DELETE unlocks. Who deletes the row of a holder who died?",
		Mistake:  "INSERT and DELETE a row",
		Harm:     "a crash locks for ever",
		Fix:      "an expiry in the row",
		Why: "The row is committed, so it outlives its holder's connection, and a restart of the database too. The fix " +
			"stores an expiry, and lets a conditional UPDATE take over a row whose time has passed. The time is the " +
			"database's, since instances whose clocks disagree would also disagree about who holds the lock.",
		Cost: "Two more commits for each hold, and waiters must poll, because a table cannot wake them.",

		stock:     units{"mug": 1},
		cast:      aliceAndBob(lockByInserting),
		schedule:  holderCrashes,
		condition: nobodyStuck(),

		strategy: "lockrow",
		source:   declaration{"platform/lock/rowlock/lease.go", "take"},
		guards:   stoppedBy("the expiry, on the database's clock", did(crash), accepted(expiry), by("bob", did(takeLock))),
	}
}

func lockByInserting(a *actor) string {
	spin(func() bool {
		err := a.db().Exec("INSERT INTO {locks} (name, owner) VALUES (?, ?)", lockName("mug"), a.Name).Error
		if !database.IsDuplicate(err) {
			must(err)
		}
		return err == nil
	})
	defer exec(a.db(), "DELETE FROM {locks} WHERE name = ?", lockName("mug"))
	return sell(a)
}
