package lab

import (
	"database/sql"
	"fmt"
)

func lostMessage() Lesson {
	worker := role{Actor: Actor{"worker", "cancels what is overdue", right}, mistake: cancelFromQueue, fix: func(a *actor) string {
		return outcome("nothing more is due", a.Relay(a.ctx))
	}}
	return Lesson{
		ID:       "lost-message",
		Title:    "Committed, but never sent",
		Term:     "transactional outbox (本地消息表)",
		Question: "After the order commits, a message is sent that will cancel it if it is not paid. What if the process dies in between?",
		Mistake:  "COMMIT, then publish",
		Harm:     "the cancel is never sent",
		Fix:      "the outbox",
		Why: "The order is stored and its message is not, so the mug stays reserved for a buyer who has left. Publishing " +
			"first only moves the gap: then there are messages about orders that never were. The outbox makes the " +
			"message a row in the order's own transaction. Any instance can send it later, and deletes it only afterwards.",
		Cost: "A row for each commit, and a relay. A message can now arrive twice, so handling it must be safe to repeat.",

		stock: units{"mug": 1},
		cast:  []role{buyer("alice", left, commitThenPublish, mugs(1)), worker},
		notes: func(s *stage) []string {
			var inOutbox int64
			must(s.db().Raw("SELECT COUNT(*) FROM {outbox} WHERE topic = 'expire'").Scan(&inOutbox).Error)
			return []string{count(inOutbox+got(s.house.Redis.LLen(s.ctx, s.key("cancels")).Result()), "cancel message")}
		},
		schedule: func(s *stage) {
			s.through("alice", commit)
			s.crash("alice")
			s.waitUntil(func() bool {
				var notDue int64
				must(s.db().Raw("SELECT COUNT(*) FROM {outbox} WHERE due_at_ms > {now_ms}").Scan(&notDue).Error)
				return notDue == 0
			})
			s.record(Step{Actor: Clock, Command: "the time to pay runs out", Result: "the order is due", kind: expiry})
			s.finish("worker")
		},
		condition: condition{"an overdue order is cancelled, and its units return", func(r Run) (string, bool) {
			held, workerIsDone := r.now().ordered("mug"), r.lastStepOf("worker").kind == answer
			return fmt.Sprintf("%s in overdue orders, and %d available", count(held, "mug"), r.now().Stock[0].Available), held == 0 || !workerIsDone
		}},

		source: declaration{"shop/save.go", "save"},
		guards: stoppedBy("the outbox row, which committed with the order",
			saying("INSERT INTO outbox", did(other)), did(crash), did(readOutbox), accepted(closeOrder)),
	}
}

// commitThenPublish uses a Redis list as its queue. With a broker, the gap is the same.
func commitThenPublish(a *actor) string {
	outcome := a.transaction(sql.LevelReadCommitted, a.sell)
	a.redis("RPUSH", a.stage.key("cancels"), a.orderNo())
	return outcome
}

func cancelFromQueue(a *actor) string {
	if no := a.redis("LPOP", a.stage.key("cancels")); no != "" {
		return cancelIfPending(a, no)
	}
	return "nothing is due"
}
