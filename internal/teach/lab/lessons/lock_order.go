package lessons

import (
	"lockstock/internal/shop"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/words"
)

func lockOrder() lab.Lesson {
	teapot := shop.Line{SKU: "teapot", Quantity: 1}
	return lab.Lesson{
		ID: "lock-order",

		Stock: lab.Units{"mug": 5, "teapot": 5},
		Roles: []lab.Role{buyer("alice", lab.Left, lockInCartOrder, mugs(1), teapot), buyer("bob", lab.Right, lockInCartOrder, teapot, mugs(1))},
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.TakeLock)
			s.Through("bob", tap.TakeLock)
			s.Finish("alice")
			s.Finish("bob")
		},
		Condition: nobodyStuck(),

		Strategy: "redis",
		Guards: stoppedBy(words.Say("lock-order.guard"), func(s lab.Step) bool {
			return s.Actor == "bob" && s.Blocked && s.Lock == "mug" && len(s.State.Locks) == 1
		}),

		MistakeCode: show(own("lockInCartOrder", "range a.Cart")),
		FixCode:     show(shipped("platform/lock", "Locker.enterAll", "rest := sorted"), shipped("platform/lock", "lockOrder", "")),
	}
}

func lockInCartOrder(a *lab.Actor) words.Text {
	for _, line := range a.Cart {
		takeLock(a, line.SKU)
		defer releaseLock(a, line.SKU)
	}
	return sell(a)
}
