package lab

import (
	"fmt"
	"slices"
	"strings"

	"lockstock/internal/shop"
)

func payVsCancel() Lesson {
	order := func(a *actor) string { return a.stage.tokens["alice"] }
	payment := role{
		Actor:   Actor{"payment", "for alice's order", left},
		mistake: func(a *actor) string { return payIfPending(a, order(a)) },
		fix: func(a *actor) string {
			_, err := a.Shop.Pay(a.ctx, order(a), shop.Payment{Reference: "receipt-1", Amount: new(int64(price))})
			return outcome("paid", err)
		},
	}
	cancel := role{
		Actor:   Actor{"cancel", "of alice's order", right},
		mistake: func(a *actor) string { return cancelIfPending(a, order(a)) },
		fix: func(a *actor) string {
			_, err := a.Shop.Cancel(order(a), shop.Anyone)
			return outcome("cancelled", err)
		},
	}
	return Lesson{
		ID:       "pay-vs-cancel",
		Title:    "Paid at the last second",
		Term:     "order state machine (订单状态机)",
		Question: "The payment arrives just as the order is being cancelled. Both check that it is pending. Who gets the mug?",
		Mistake:  "check status, then set it",
		Harm:     "a paid order is cancelled",
		Fix:      "change it only if pending",
		Why: "It is read, check, write once more, on the order this time. Both see pending, so alice pays, her order is " +
			"cancelled all the same, and bob buys her mug. The service reads the status again once it holds the SKU, and " +
			"its UPDATE says WHERE status = 'pending'. Only one of the two can leave pending, and only that one moves the stock.",
		Cost:     "One more read. A payment can now lose, so the service keeps each one that it refuses, for a refund.",
		Playable: true,

		stock: units{"mug": 1},
		prepare: func(s *stage) {
			_, _, err := s.house.Shop.Submit(s.ctx, "alice", submission("alice", s.issueToken("alice"), mugs(1)))
			must(err)
		},
		cast: []role{payment, cancel, buyer("bob", left, sell, mugs(1))},
		schedule: func(s *stage) {
			s.through("payment", readOrder)
			s.through("cancel", readOrder)
			s.finish("payment")
			s.finish("cancel")
			s.finish("bob")
		},
		condition: condition{"an order leaves pending once", closedOnce},

		source: declaration{"shop/close.go", "decide"},
		guards: stoppedBy("the test that the order is still pending", accepted(closeOrder), refused(readOrder)),
	}
}

// The order holds the shop's only mug, so these know the counts without reading them.

func payIfPending(a *actor, no string) string {
	return closeIfPending(a, no, shop.Paid, "UPDATE {skus} SET reserved = 0, sold = 1 WHERE sku = 'mug'")
}

func cancelIfPending(a *actor, no string) string {
	return closeIfPending(a, no, shop.Cancelled, "UPDATE {skus} SET reserved = 0, available = 1 WHERE sku = 'mug'")
}

func closeIfPending(a *actor, no string, to shop.Status, moveStock string) string {
	var status string
	must(a.db().Raw("SELECT status FROM {orders} WHERE order_no = ?", no).Scan(&status).Error)
	if status != string(shop.Pending) {
		return "already " + status
	}
	exec(a.db(), "UPDATE {orders} SET status = ? WHERE order_no = ?", to, no)
	exec(a.db(), moveStock)
	return string(to)
}

func closedOnce(r Run) (string, bool) {
	life := []string{r.Start.Orders[0].Status}
	for _, step := range r.Steps {
		life = append(life, step.State.Orders[0].Status)
	}
	life = slices.Compact(life)
	return fmt.Sprintf("alice's order was %s; the 1 mug is in %s", strings.Join(life, ", then "), count(r.now().orderCount(), "order")), len(life) <= 2
}
