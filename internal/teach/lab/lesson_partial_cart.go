package lab

import (
	"fmt"
	"time"

	"lockstock/internal/shop"
	"lockstock/internal/stock"
)

func partialCart() Lesson {
	phone := shop.Line{SKU: "phone", Quantity: 1}
	return Lesson{
		ID:       "partial-cart",
		Title:    "Half a cart",
		Term:     "flash sale (秒杀)",
		Question: "A cart holds a mug and a flash-sale phone. The mug is reserved, and then the phone is sold out. Where is the mug now?",
		Mistake:  "reserving line by line",
		Harm:     "a hold with no order",
		Fix:      "one transaction",
		Why: "It is reserved for an order that was never made, so no payment and no timeout will release it, and bob is " +
			"turned away from a mug that nobody has. Undoing it by hand works until the process dies before the undo. " +
			"The service decides on all the lines first, and then writes them in one transaction, or writes nothing.",
		Cost: "Flash stock and ordinary stock must live in one database, and a cart holds all its rows at once.",

		stock: units{"mug": 1, "phone": 0},
		prepare: func(s *stage) {
			s.putOnSale("phone", shop.Offer{Flash: &stock.Flash{StartsAt: time.Now().Add(-time.Hour), EndsAt: time.Now().Add(time.Hour)}})
		},
		cast: []role{buyer("alice", left, sell, mugs(1), phone), buyer("bob", right, sell, mugs(1))},
		schedule: func(s *stage) {
			s.finish("alice")
			s.finish("bob")
		},
		condition: condition{"every reserved unit is in an order", func(r Run) (string, bool) {
			reserved, inOrders := r.now().Stock[0].Reserved, r.now().ordered("mug")
			return fmt.Sprintf("%s reserved, and %d in orders", count(reserved, "mug"), inOrders), reserved == inOrders
		}},

		source: declaration{"shop/place.go", "decide"},
		guards: stoppedBy("one transaction, which takes every line or none", by("alice", did(begin)), func(s Step) bool {
			return s.Actor == "alice" && told(soldOut)(s) && s.State.Stock[0].Available == 1
		}),
	}
}
