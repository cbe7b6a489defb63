package lab

import "fmt"

func doubleSubmit() Lesson {
	click := func(name string, lane int) role {
		r := buyer("alice", lane, checkThenDeleteToken, mugs(1))
		r.Name, r.Role = name, "submits alice's order"
		return r
	}
	return Lesson{
		ID:       "double-submit",
		Title:    "One buyer, two clicks",
		Term:     "idempotency (幂等)",
		Question: "The form carries a token, which the server checks and then deletes. How does a double click make two orders?",
		Mistake:  "GET the token, then DEL",
		Harm:     "two orders for one token",
		Fix:      "spend the token in Lua",
		Why: "Both requests find the token before either deletes it, and nobody looks at what DEL answers. No stock guard " +
			"objects, since there are mugs enough for both. " +
			"One script checks and deletes, so exactly one request gets the token. The token also becomes the " +
			"order's number, so the other request can find that order and answer with it, rather than with an error.",
		Cost: "A request for the token beforehand, and a script call that requests share when they arrive together.",

		stock: units{"mug": 5},
		prepare: func(s *stage) {
			must(s.house.Redis.Set(s.ctx, s.key("token:alice-1"), "alice", usualLease).Err())
		},
		cast: []role{click("click-1", left), click("click-2", right)},
		schedule: func(s *stage) {
			s.through("click-1", useToken)
			s.through("click-2", useToken)
			s.finish("click-1")
			s.finish("click-2")
		},
		condition: condition{"a token makes one order at most", func(r Run) (string, bool) {
			orders := r.now().orderCount()
			return fmt.Sprintf("%s from 1 token", count(orders, "order")), orders <= 1
		}},

		source: declaration{file: "token/spend.lua"},
		guards: stoppedBy("the script that spends the token", accepted(useToken), refused(useToken)),
	}
}

func checkThenDeleteToken(a *actor) string {
	key := a.stage.key("token:alice-1")
	if a.redis("GET", key) != a.buyer {
		return "token invalid"
	}
	a.redis("DEL", key)
	return sell(a)
}
