package lessons

import (
	"database/sql"
	"fmt"
	"strings"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

func preDeduct() lab.Lesson {
	return lab.Lesson{
		ID:       "pre-deduct",
		Title:    "Yes before the commit",
		Term:     "pre-deducting stock (预扣库存)",
		Question: "Redis counts the stock down and the buyer hears yes at once. The order is written a moment later. What if it is not?",
		Mistake:  "yes after a Redis DECR",
		Harm:     "a crash loses the order",
		Fix:      "answer after COMMIT",
		Why: "The count and the order are now in two systems, and no transaction spans them. After the crash alice has a " +
			"yes and no order, and Redis turns bob away from a mug that the database still has. The service answers only " +
			"after COMMIT. Its crash leaves alice with no answer, which she can retry, and the mug on sale.",
		Cost: "Each buyer waits for a commit. Group commit brings the speed back: all the orders that are waiting share one.",

		Stock: lab.Units{"mug": 1},
		Setup: func(s *lab.Scheduler) {
			lab.Must(s.Control.Redis.Set(s.Ctx, s.Key("stock:mug"), 1, lab.UsualLease).Err())
		},
		Notes: func(s *lab.Scheduler) []string {
			if s.Side == lab.Fixed {
				return nil
			}
			return []string{"stock in Redis: " + lab.Get(s.Control.Redis.Get(s.Ctx, s.Key("stock:mug")).Result())}
		},
		Roles: aliceAndBob(answerFromRedis),
		Schedule: func(s *lab.Scheduler) {
			s.Before("alice", tap.Commit)
			s.Crash("alice")
			s.Finish("bob")
		},
		Condition: lab.Condition{Rule: "whoever is told yes gets an order", Check: func(r lab.Run) (string, bool) {
			promised, stored := countOf(r, told(ordered)), r.Now().OrderCount()
			stillWriting := countOf(r, did(tap.Crash)) == 0
			return fmt.Sprintf("%s told yes, %s stored, and %s left in the database",
				plural.Count(promised, "buyer"), plural.Count(stored, "order"), plural.Count(r.Now().Stock[0].Available, "mug")), promised <= stored || stillWriting
		}},

		Guards: stoppedBy("the transaction: the crash undid all, and nothing had been promised",
			by("alice", did(tap.Write)), did(tap.Crash), by("bob", accepted(tap.Write)), did(tap.Commit), told(ordered)),

		MistakeCode: show(own("answerFromRedis", "a.Tell(ordered)")).At(told(ordered)),
		FixCode: show(shipped("service", "Service.groupCommit", "queue.Do"),
			shipped("service", "Service.commit", "guard.Commit()\n}")).At(did(tap.Commit)),
	}
}

func answerFromRedis(a *lab.Actor) string {
	if remaining := a.Do("DECR", a.Key("stock:mug")); strings.HasPrefix(remaining, "-") {
		a.Do("INCR", a.Key("stock:mug"))
		return soldOut
	}
	a.Tell(ordered)
	a.Transaction(sql.LevelReadCommitted, sell)
	return ""
}
