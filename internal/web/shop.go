package web

import (
	"context"
	"time"

	"lockstock/internal/bearer"
)

const bearerLife = 24 * time.Hour

type signIn struct {
	Buyer string `json:"buyer"`
}

// bearers let the Shop page play both the buyer and the payment provider, through the public API.
type bearers struct {
	Buyer    string `json:"buyer"`
	Payments string `json:"payments"`
}

func (s *site) signIn(_ context.Context, who signIn) (b bearers, err error) {
	if b.Buyer, err = bearer.Sign(s.Secret, bearer.Caller{Name: who.Buyer}, bearerLife); err != nil {
		return b, invalid(err.Error())
	}
	b.Payments, err = bearer.Sign(s.Secret, bearer.Caller{Name: "demo-payments", Role: bearer.Payments}, bearerLife)
	return b, err
}
