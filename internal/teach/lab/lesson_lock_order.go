package lab

import "lockstock/internal/shop"

func lockOrder() Lesson {
	teapot := shop.Line{SKU: "teapot", Quantity: 1}
	return Lesson{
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

		stock: units{"mug": 5, "teapot": 5},
		cast:  []role{buyer("alice", left, lockInCartOrder, mugs(1), teapot), buyer("bob", right, lockInCartOrder, teapot, mugs(1))},
		schedule: func(s *stage) {
			s.through("alice", takeLock)
			s.through("bob", takeLock)
			s.finish("alice")
			s.finish("bob")
		},
		condition: nobodyStuck(),

		strategy: "redis",
		source:   declaration{"platform/lock/name.go", "lockOrder"},
		guards: stoppedBy("sorted locking: bob waits while he holds nothing", func(s Step) bool {
			return s.Actor == "bob" && s.Blocked && s.lock == "mug" && len(s.State.Locks) == 1
		}),
	}
}

func lockInCartOrder(a *actor) string {
	for _, line := range a.cart {
		a.lock(line.SKU)
		defer a.unlock(line.SKU)
	}
	return sell(a)
}
