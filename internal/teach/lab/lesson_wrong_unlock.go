package lab

import (
	"fmt"
	"slices"
)

func wrongUnlock() Lesson {
	return Lesson{
		ID:       "wrong-unlock",
		Title:    "Unlocking someone else's lock",
		Term:     "deleting another's lock (误删)",
		Question: "Before it deletes the lock, the holder checks that the lock is still its own. Whose lock can it delete?",
		Mistake:  "GET the owner, then DEL",
		Harm:     "deletes another's lock",
		Fix:      "check and delete in Lua",
		Why: "DEL removes the key whoever holds it, so a holder whose lease has ended frees the next one's lock, and " +
			"anyone can walk in beside bob. A GET beforehand only narrows the gap: this is read, check, write again, " +
			"and the lease can end after the check. Redis runs a script with nothing in between, so there the check still holds at the delete.",
		Cost:     "One round trip fewer, and a random owner for each hold.",
		Playable: true,

		stock: units{"mug": 2},
		cast:  aliceAndBob(unlockInTwoCommands),
		schedule: func(s *stage) {
			s.before("alice", unlock)
			s.outliveLeases()
			s.through("bob", takeLock)
			s.finish("alice")
		},
		condition: condition{"a lock is deleted only by its holder", onlyHoldersUnlock},

		strategy: "redis",
		source:   declaration{"platform/lock/redislock/scripts.go", "releaseScript"},
		guards:   stoppedBy("the owner check in the release script", refused(unlock)),
	}
}

func unlockInTwoCommands(a *actor) string {
	a.lock("mug")
	outcome := sell(a)
	if key := a.stage.lockKey("mug"); a.redis("GET", key) == a.Name {
		a.redis("DEL", key)
	}
	return outcome
}

func onlyHoldersUnlock(r Run) (string, bool) {
	for i, step := range r.Steps {
		for _, held := range r.before(i).Locks {
			if step.kind == unlock && held.Holder != step.Actor && !slices.Contains(step.State.Locks, held) {
				return fmt.Sprintf("at step %d %s deleted the lock that %s held", i+1, step.Actor, held.Holder), false
			}
		}
	}
	return fmt.Sprintf("%s, and none deleted another's lock", count(r.countOf(did(unlock)), "unlock")), true
}
