package lessons

import (
	"fmt"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/plural"
)

func doubleSubmit() lab.Lesson {
	click := func(name string, lane int) lab.Role {
		r := buyer("alice", lane, checkThenDeleteToken, mugs(1))
		r.Name, r.Task = name, "submits alice's order"
		return r
	}
	return lab.Lesson{
		ID:       "double-submit",
		Title:    "One buyer, two clicks",
		Term:     "idempotency token (幂等令牌)",
		Question: "The form carries an idempotency token, which the server checks and then deletes. How does a double click make two orders?",
		Mistake:  "GET the token, then DEL",
		Harm:     "two orders for one token",
		Fix:      "spend the token in Lua",
		Why: "Both requests find the token before either deletes it, and the second DEL answers 0, which nobody looks at. " +
			"No stock guard stops them, since there are mugs enough for both. " +
			"One script checks and deletes, so exactly one request gets the token. The token also becomes the " +
			"order's number, so the other request can find that order and answer with it, rather than with an error.",
		Cost: "A request for the token beforehand, and a script call. Requests that arrive together share one round trip.",

		Stock: lab.Units{"mug": 5},
		Setup: func(s *lab.Scheduler) {
			lab.Must(s.Control.Redis.Set(s.Ctx, s.Key("token:alice-1"), "alice", lab.UsualLease).Err())
		},
		Roles: []lab.Role{click("click-1", lab.Left), click("click-2", lab.Right)},
		Schedule: func(s *lab.Scheduler) {
			s.Through("click-1", tap.UseToken)
			s.Through("click-2", tap.UseToken)
			s.Finish("click-1")
			s.Finish("click-2")
		},
		Blame: []lab.Sign{saying("DEL", refused(tap.Other))},
		Condition: lab.Condition{Rule: "a token makes one order at most", Check: func(r lab.Run) (string, bool) {
			orders := r.Now().OrderCount()
			return fmt.Sprintf("%s from 1 token", plural.Count(orders, "order")), orders <= 1
		}},

		Guards: stoppedBy("the script that spends the token", accepted(tap.UseToken), refused(tap.UseToken)),

		MistakeCode: show(own("checkThenDeleteToken", `"DEL"`)),
		FixCode:     show(shipped("token/spend.lua", "", "'ZREM'")),
	}
}

func checkThenDeleteToken(a *lab.Actor) string {
	key := a.Key("token:alice-1")
	if a.Do("GET", key) != a.Buyer {
		return "token invalid"
	}
	a.Do("DEL", key)
	return sell(a)
}
