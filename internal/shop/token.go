package shop

import (
	"errors"
	"fmt"
	"time"

	"lockstock/internal/platform/millis"
)

const (
	// TokenLife is how long an unspent idempotency token is good for.
	TokenLife = 30 * time.Minute
	// AttemptLife is how long after a token was issued its order can still commit, by the database's clock.
	AttemptLife = 2 * TokenLife
	// TombstoneLife outlasts every attempt that a tombstone has to stop.
	TombstoneLife = 2*AttemptLife + time.Minute
)

// ErrClockSkew means that the database's clock is so far from the instance's that a good token would look too old.
var ErrClockSkew = errors.New("the database's clock and this instance's differ")

// CheckClock compares the database's clock with this instance's.
func CheckClock(databaseNow millis.Time) error {
	if skew := databaseNow.Sub(millis.Of(time.Now())); skew.Abs() > AttemptLife-TokenLife {
		return fmt.Errorf("%w by %v", ErrClockSkew, skew.Round(time.Minute))
	}
	return nil
}

// InvalidToken is the final answer for a token that made no order.
func InvalidToken() *Refusal {
	return &Refusal{Code: TokenInvalid, Field: "token", Detail: "This token has made no order of yours and never will. Take a new one."}
}

// Replay answers a submission whose token is the number of this order.
func (o Order) Replay(buyer string, sub Submission) (Order, error) {
	switch {
	case o.Status == Tombstone || o.Buyer != buyer:
		return Order{}, InvalidToken()
	case o.RequestHash != sub.Hash():
		return Order{}, &Refusal{Code: IdempotencyMismatch, Field: "token", Detail: "This token made an order from a different request. Take a new token for a new order."}
	}
	return o, nil
}
