package web

import (
	"context"
	"time"

	"lockstock/internal/auth"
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
	if b.Buyer, err = auth.Sign(s.Secret, auth.Caller{Name: who.Buyer}, bearerLife); err != nil {
		return b, invalid(err.Error())
	}
	b.Payments, err = auth.Sign(s.Secret, auth.Caller{Name: "demo-payments", Role: auth.Payments}, bearerLife)
	return b, err
}
