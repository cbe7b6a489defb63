package lessons

import (
	"lockstock/internal/platform/database"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func lockRowCrash() lab.Lesson {
	return lab.Lesson{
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

		Stock:     lab.Units{"mug": 1},
		Roles:     aliceAndBob(lockByInserting),
		Schedule:  holderCrashes,
		Condition: nobodyStuck(),

		Strategy: "lockrow",
		Guards:   stoppedBy("the expiry, on the database's clock", did(tap.Crash), accepted(tap.Expiry), by("bob", did(tap.TakeLock))),

		MistakeCode: show(own("lockByInserting", "INSERT")).At(did(tap.TakeLock)),
		FixCode:     show(shipped("platform/lock/rowlock", "lease.take", "expires_at_ms <= {now_ms}")),
	}
}

func lockByInserting(a *lab.Actor) string {
	spin(func() bool {
		err := a.DB.Exec("INSERT INTO {locks} (name, owner) VALUES (?, ?)", tap.LockName("mug"), a.Name).Error
		if !database.IsDuplicate(err) {
			lab.Must(err)
		}
		return err == nil
	})
	defer a.Exec("DELETE FROM {locks} WHERE name = ?", tap.LockName("mug"))
	return sell(a)
}
