package lab

import (
	"database/sql"
	"fmt"
	"strings"
)

func preDeduct() Lesson {
	return Lesson{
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
		Cost: "Each buyer waits for a commit. The speed comes back by gathering: all the orders that are waiting share one.",

		stock: units{"mug": 1},
		prepare: func(s *stage) {
			must(s.house.Redis.Set(s.ctx, s.key("stock:mug"), 1, usualLease).Err())
		},
		notes: func(s *stage) []string {
			if s.side == theFix {
				return nil
			}
			return []string{"stock in Redis: " + got(s.house.Redis.Get(s.ctx, s.key("stock:mug")).Result())}
		},
		cast: aliceAndBob(answerFromRedis),
		schedule: func(s *stage) {
			s.before("alice", commit)
			s.crash("alice")
			s.finish("bob")
		},
		condition: condition{"whoever is told yes gets an order", func(r Run) (string, bool) {
			promised, stored := r.countOf(told(ordered)), r.now().orderCount()
			stillWriting := r.countOf(did(crash)) == 0
			return fmt.Sprintf("%s told yes, %s stored, and %s left in the database",
				count(promised, "buyer"), count(stored, "order"), count(r.now().Stock[0].Available, "mug")), promised <= stored || stillWriting
		}},

		source: declaration{"shop/writepath.go", "write"},
		guards: stoppedBy("the transaction: the crash undid all, and nothing had been promised",
			by("alice", did(write)), did(crash), by("bob", accepted(write)), did(commit), told(ordered)),
	}
}

func answerFromRedis(a *actor) string {
	if remaining := a.redis("DECR", a.stage.key("stock:mug")); strings.HasPrefix(remaining, "-") {
		a.redis("INCR", a.stage.key("stock:mug"))
		return soldOut
	}
	a.tell(ordered)
	a.transaction(sql.LevelReadCommitted, a.sell)
	return ""
}
