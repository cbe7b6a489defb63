package lab

import (
	"errors"
	"strings"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
)

// What a buyer is told.
const (
	ordered = "ordered"
	soldOut = "sold out"
)

// buyer is a role whose fix is to order from the real shop.
func buyer(name string, lane int, mistake part, cart ...shop.Line) role {
	wants := make([]string, len(cart))
	for i, line := range cart {
		wants[i] = count(line.Quantity, line.SKU)
	}
	return role{Actor{name, "buys " + strings.Join(wants, ", "), lane}, name, cart, mistake, submit}
}

func mugs(n int64) shop.Line { return shop.Line{SKU: "mug", Quantity: n} }

// aliceAndBob each want one mug.
func aliceAndBob(mistake part) []role {
	return []role{buyer("alice", left, mistake, mugs(1)), buyer("bob", right, mistake, mugs(1))}
}

func submission(buyer, token string, cart ...shop.Line) shop.Submission {
	return shop.Submission{Token: token, Items: cart, Receiver: shop.Receiver{Name: buyer, Mobile: "555-0100"}}
}

// submit is the shipping code: what POST /v1/orders calls.
func submit(a *actor) string {
	_, created, err := a.Shop.Submit(a.ctx, a.buyer, submission(a.buyer, a.stage.tokens[a.buyer], a.cart...))
	if err == nil && !created {
		return "the same order again"
	}
	return outcome(ordered, err)
}

// outcome puts the shop's answer into words.
func outcome(success string, err error) string {
	if _, refused := errors.AsType[*shop.Refusal](err); refused || database.IsRejected(err) {
		return strings.ReplaceAll(string(shop.RefusalOf(err).Code), "_", " ")
	}
	must(err)
	return success
}
