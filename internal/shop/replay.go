package shop

import (
	"context"
	"errors"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/token"
)

// Both are measured on the database's clock. A void row outlives every attempt that it has to stop.
const (
	attemptLife = 2 * token.Lifetime // from the token's issue
	voidLife    = 2*attemptLife + time.Minute
)

func tokenInvalid() *Refusal {
	return &Refusal{Code: TokenInvalid, Field: "token", Detail: "This token has made no order of yours and never will. Take a new one."}
}

// replay answers a submission whose token could not be spent, for the reason given.
// The order's row is the memory, so a replay outlives Redis.
func (s *Shop) replay(ctx context.Context, buyer string, sub Submission, reason error) (Order, error) {
	if errors.Is(reason, token.ErrForeign) {
		return Order{}, tokenInvalid()
	}
	order, found, err := s.orders.get(sub.Token)
	if err == nil && !found && errors.Is(reason, token.ErrGone) {
		order, found, err = s.giveUp(ctx, sub.Token)
	}
	switch {
	case err != nil:
		return Order{}, err
	case !found && !errors.Is(reason, token.ErrInUse):
		return Order{}, reason
	case !found:
		return Order{}, &Refusal{Code: TokenInUse, Field: "token", Detail: "An earlier request with this token may still be running. Send the same request again."}
	case order.Status == void || order.Buyer != buyer:
		return Order{}, tokenInvalid()
	case order.RequestHash != sub.hash():
		return Order{}, &Refusal{Code: IdempotencyMismatch, Field: "token", Detail: "This token made an order from a different request. Take a new token for a new order."}
	}
	return order, nil
}

// giveUp makes "no order" final by taking the order's number with a void row. If an attempt is still
// running somewhere, the unique key lets only one of the two through, and giveUp returns whichever did.
func (s *Shop) giveUp(ctx context.Context, no string) (order Order, found bool, err error) {
	err = s.briefly(ctx, func(db *gorm.DB) error {
		return db.Exec(`INSERT INTO {orders}
			(order_no, status, expires_at_ms, buyer, total, receiver_name, receiver_mobile, receiver_address, request_hash, created_at_ms)
			VALUES (?, ?, {now_ms} + ?, '', 0, '', '', '', 0, 0)`, no, void, voidLife.Milliseconds()).Error
	})
	if database.IsDuplicate(err) {
		return s.orders.get(no)
	}
	return Order{Status: void}, true, err
}

// PurgeVoids deletes the void rows that no attempt can run into any more.
func (s *Shop) PurgeVoids(ctx context.Context) error {
	return database.DeleteAll[string](s.options.Database.DB.WithContext(ctx), "{orders}", "order_no", "status = ? AND expires_at_ms < {now_ms}", void)
}
