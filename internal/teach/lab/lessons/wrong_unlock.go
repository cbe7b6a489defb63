package lessons

import (
	"fmt"
	"slices"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

func wrongUnlock() lab.Lesson {
	return lab.Lesson{
		ID:       "wrong-unlock",
		Title:    "Unlocking someone else's lock",
		Term:     "deleting another's lock (误删)",
		Question: "Before it deletes the lock, the holder checks that the lock is still its own. Whose lock can it delete?",
		Mistake:  "GET the owner, then DEL",
		Harm:     "deletes another's lock",
		Fix:      "check and delete in Lua",
		Why: "DEL removes the key whoever holds it, so a holder whose lease has ended frees the next one's lock, and " +
			"anyone can enter while bob is inside. A GET beforehand only narrows the gap: this is read, check, write again, " +
			"and the lease can end after the check. Redis runs a script with nothing in between, so there the check still holds at the delete.",
		Cost:     "One round trip fewer, and a random owner for each hold.",
		Playable: true,

		Stock: lab.Units{"mug": 2},
		Roles: aliceAndBob(unlockInTwoCommands),
		Schedule: func(s *lab.Scheduler) {
			s.Before("alice", tap.Unlock)
			s.ExpireLeases()
			s.Through("bob", tap.TakeLock)
			s.Finish("alice")
		},
		Condition: lab.Condition{Rule: "a lock is deleted only by its holder", Check: onlyHoldersUnlock},

		Strategy:    "redis",
		Guards:      stoppedBy("the owner check in the release script", refused(tap.Unlock)),
		AuditGuards: theFence(),

		MistakeCode: show(own("unlockInTwoCommands", `"DEL"`)),
		FixCode:     show(shipped("platform/lock/redislock", "releaseScript", "~= me")),
	}
}

func unlockInTwoCommands(a *lab.Actor) string {
	takeLock(a, "mug")
	outcome := sell(a)
	if key := a.LockKey("mug"); a.Do("GET", key) == a.Name {
		a.Do("DEL", key)
	}
	return outcome
}

func onlyHoldersUnlock(r lab.Run) (string, bool) {
	for i, step := range r.Steps {
		for _, held := range r.Before(i).Locks {
			if step.Kind == tap.Unlock && held.Holder != step.Actor && !slices.Contains(step.State.Locks, held) {
				return fmt.Sprintf("at step %d %s deleted the lock that %s held", i+1, step.Actor, held.Holder), false
			}
		}
	}
	return fmt.Sprintf("%s, and none deleted another's lock", plural.Count(countOf(r, did(tap.Unlock)), "unlock")), true
}
