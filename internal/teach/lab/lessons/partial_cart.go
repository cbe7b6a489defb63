package lessons

import (
	"fmt"
	"time"

	"lockstock/internal/shop"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

func partialCart() lab.Lesson {
	phone := shop.Line{SKU: "phone", Quantity: 1}
	return lab.Lesson{
		ID:       "partial-cart",
		Title:    "Half a cart",
		Term:     "flash sale (秒杀)",
		Question: "A cart holds a mug and a flash-sale phone. The mug is reserved, and then the phone is sold out. Where is the mug now?",
		Mistake:  "reserving line by line",
		Harm:     "a hold with no order",
		Fix:      "one transaction",
		Why: "It is reserved for an order that was never made, so no payment and no timeout will release it, and carol is " +
			"turned away from a mug that nobody has. Undoing it by hand works until the process dies before the undo. " +
			"The service writes all the lines in one transaction. Here its UPDATE takes the mug and misses the phone, " +
			"so it matches 1 row of 2, and ROLLBACK returns the mug.",
		Cost: "Flash stock and ordinary stock must live in one database, and a cart holds all its rows at once.",

		Stock: lab.Units{"mug": 1, "phone": 1},
		Setup: func(s *lab.Scheduler) {
			s.PutOnSale("phone", shop.SKUInput{Flash: &shop.Flash{StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour)}})
		},
		Roles: []lab.Role{buyer("alice", lab.Left, sell, mugs(1), phone), buyer("bob", lab.Right, sell, phone), buyer("carol", lab.Right, sell, mugs(1))},
		Schedule: func(s *lab.Scheduler) {
			s.Through("alice", tap.Read)
			s.Finish("bob")
			s.Finish("alice")
			s.Finish("carol")
		},
		Condition: lab.Condition{Rule: "every reserved unit is in an order", Check: func(r lab.Run) (string, bool) {
			reserved, inOrders := r.Now().Stock[0].Reserved, r.Now().Ordered("mug")
			return fmt.Sprintf("%s reserved, and %d in orders", plural.Count(reserved, "mug"), inOrders), reserved == inOrders
		}},

		Strategy: "optimistic",
		Guards: stoppedBy("the transaction, whose ROLLBACK returns the mug", by("alice", accepted(tap.Write)), func(s lab.Step) bool {
			return s.Actor == "alice" && s.Kind == tap.Rollback && s.State.Stock[0].Available == 1
		}),

		MistakeCode: show(blindWrite),
		FixCode:     show(shipped("stock", "Guard.Release", "Rollback()"), shipped("stock", "Moves.updateIf", "")),
	}
}
