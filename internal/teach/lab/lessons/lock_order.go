package lessons

import (
	"lockstock/internal/shop"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func lockOrder() lab.Lesson {
	teapot := shop.Line{SKU: "teapot", Quantity: 1}
	return lab.Lesson{
		ID:       "lock-order",
		Title:    "Two carts, two orders of locking",
		Term:     "deadlock (死锁)",
		Question: "One cart holds a mug and a teapot, the other a teapot and a mug. There is plenty of both. Why does neither check out?",
		Mistake:  "locking in cart order",
		Harm:     "each waits for the other",
		Fix:      "locking in sorted order",
		Why: "Each holds one lock and waits for the other's. A database would find the cycle and abort one of them, but " +
			"Redis sees only two keys, so they wait until a lease ends, and with watchdogs for ever. If everyone locks " +
			"in one order, whoever waits holds only earlier names than the one it wants, and no cycle can form.",
		Cost: "A sort, and knowing all the names before taking the first.",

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
		Guards: stoppedBy("sorted locking: bob waits while he holds nothing", func(s lab.Step) bool {
			return s.Actor == "bob" && s.Blocked && s.Lock == "mug" && len(s.State.Locks) == 1
		}),

		MistakeCode: show(own("lockInCartOrder", "range a.Cart")),
		FixCode:     show(shipped("platform/lock", "Locker.lock", "range sorted"), shipped("platform/lock", "lockOrder", "")),
	}
}

func lockInCartOrder(a *lab.Actor) string {
	for _, line := range a.Cart {
		takeLock(a, line.SKU)
		defer releaseLock(a, line.SKU)
	}
	return sell(a)
}
