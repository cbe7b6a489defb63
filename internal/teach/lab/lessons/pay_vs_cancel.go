package lessons

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lockstock/internal/shop"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
)

func payVsCancel() lab.Lesson {
	order := func(a *lab.Actor) string { return a.Scheduler.Token("alice") }
	payment := lab.Role{
		Name: "payment", Task: "for alice's order", Lane: lab.Left,
		Mistake: func(a *lab.Actor) string { return payIfPending(a, order(a)) },
		Fix: func(a *lab.Actor) string {
			_, err := a.Service.Pay(a.Ctx, shop.Caller{Name: a.Name, Role: shop.Payments}, order(a), shop.Payment{Reference: "receipt-1", Amount: new(int64(lab.Price))})
			return outcome("paid", err)
		},
	}
	cancel := lab.Role{
		Name: "cancel", Task: "of alice's order", Lane: lab.Right,
		Mistake: func(a *lab.Actor) string { return cancelIfPending(a, order(a)) },
		Fix: func(a *lab.Actor) string {
			_, err := a.Service.Cancel(a.Ctx, shop.Caller{Name: a.Name, Role: shop.Admin}, order(a))
			return outcome("cancelled", err)
		},
	}
	return lab.Lesson{
		ID:       "pay-vs-cancel",
		Title:    "Paid at the last second",
		Term:     "order state machine (订单状态机)",
		Question: "The payment arrives just as the order is being cancelled. Both check that it is pending. Who gets the mug?",
		Mistake:  "check status, then set it",
		Harm:     "a paid order is cancelled",
		Fix:      "change it only if pending",
		Why: "It is read, check, write once more, on the order this time. Both see pending, so alice pays, her order is " +
			"cancelled anyway, and bob buys her mug. The service reads the status again once it holds the SKU, and " +
			"its UPDATE says WHERE status = 'pending'. Only one of the two can leave pending, and only that one moves the stock.",
		Cost:     "One more read. A payment can now lose, so the service keeps each one that it refuses, for a refund.",
		Playable: true,

		Stock: lab.Units{"mug": 1},
		Setup: func(s *lab.Scheduler) {
			_, _, err := s.Control.Service.PlaceOrder(s.Ctx, shop.Caller{Name: "alice"}, submission("alice", s.Token("alice"), mugs(1)))
			lab.Must(err)
		},
		Roles: []lab.Role{payment, cancel, buyer("bob", lab.Left, sell, mugs(1))},
		Schedule: func(s *lab.Scheduler) {
			s.Through("payment", tap.ReadOrder)
			s.Through("cancel", tap.ReadOrder)
			s.Finish("payment")
			s.Finish("cancel")
			s.Finish("bob")
		},
		Condition: lab.Condition{Rule: "an order leaves pending once", Check: closedOnce},

		Guards: stoppedBy("the test that the order is still pending", accepted(tap.CloseOrder), refused(tap.ReadOrder)),

		MistakeCode: show(own("closeIfPending", "UPDATE {orders}")),
		FixCode:     show(shipped("store", "saveClosings", "status = 'pending'"), shipped("shop", "CloseOrder.Decide", "")).At(did(tap.CloseOrder)),
	}
}

// The order holds the shop's only mug, so these know the counts without reading them.

func payIfPending(a *lab.Actor, no string) string {
	return closeIfPending(a, no, shop.Paid, "UPDATE {skus} SET reserved = 0, sold = 1 WHERE sku = 'mug'")
}

func cancelIfPending(a *lab.Actor, no string) string {
	return closeIfPending(a, no, shop.Cancelled, "UPDATE {skus} SET reserved = 0, available = 1 WHERE sku = 'mug'")
}

func closeIfPending(a *lab.Actor, no string, to shop.Status, moveStock string) string {
	var status string
	lab.Must(a.DB.Raw("SELECT status FROM {orders} WHERE order_no = ?", no).Scan(&status).Error)
	if status != string(shop.Pending) {
		return "already " + status
	}
	a.Exec("UPDATE {orders} SET status = ? WHERE order_no = ?", to, no)
	a.Exec(moveStock)
	recordClosing(a, no, to)
	return string(to)
}

// recordClosing stores how the order ended, as the audit expects.
func recordClosing(a *lab.Actor, no string, to shop.Status) {
	reference, reason := "receipt-1", ""
	if to == shop.Cancelled {
		reference, reason = "", "admin"
	}
	a.Exec(`REPLACE INTO {closings} (order_no, closed_at_ms, payment_reference, cancel_reason, reference_scope)
		VALUES (?, {now_ms}, ?, ?, '')`, no, reference, reason)
}

func closedOnce(r lab.Run) (string, bool) {
	life := []string{r.Start.Orders[0].Status}
	for _, step := range r.Steps {
		life = append(life, step.State.Orders[0].Status)
	}
	life = slices.Compact(life)
	var holders []string
	for _, order := range r.Now().Orders {
		if order.Status != string(shop.Cancelled) {
			holders = append(holders, order.Buyer+"'s order")
		}
	}
	return fmt.Sprintf("alice's order was %s; the mug is in %s", strings.Join(life, ", then "), cmp.Or(strings.Join(holders, " and "), "no order")), len(life) <= 2
}
