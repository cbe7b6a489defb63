package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/internal/token"
)

// IssueToken gives the buyer an idempotency token: the right to one order, whose number it becomes.
func (s *Service) IssueToken(ctx context.Context, caller shop.Caller) (*token.Token, error) {
	if err := cmp.Or(caller.May(shop.Buy), ctx.Err()); err != nil {
		return nil, err
	}
	issued, err := s.options.Tokens.Issue(caller.Name)
	if errors.Is(err, token.ErrTooMany) {
		return nil, &shop.Refusal{Code: shop.TooManyTokens, Detail: fmt.Sprintf("You hold %d unspent tokens. Use one, or wait until one expires.", token.MaxUnspent)}
	}
	return issued, err
}

// PlaceOrder turns an idempotency token into an order, in five steps:
//
//  1. Spend the token.
//  2. Guard the stock.
//  3. Deduct it.
//  4. Store the order and its items.
//  5. Schedule the cancel.
//
// However often a submission is sent, it ends as exactly one order or a final refusal.
// The call that made the order returns created.
func (s *Service) PlaceOrder(ctx context.Context, caller shop.Caller, sub shop.Submission) (order shop.Order, created bool, err error) {
	sub, err = sub.Checked()
	if err := cmp.Or(caller.May(shop.Buy), err); err != nil {
		return order, false, err
	}

	// Step 1: spend the token. Of all the requests that carry it, one gets it (token/spend.lua).
	spent, err := s.options.Tokens.Spend(caller.Name, sub.Token)
	if err != nil {
		order, err = s.replay(ctx, caller.Name, sub, err) // the others get the answer that the first one got
		return order, false, err
	}

	// Steps 2 to 5 are one transaction, in commit.go.
	order, err = s.commitOrder(shop.PlaceOrder{
		Buyer: caller.Name, Submission: sub, Lines: sub.Items, IssuedAt: millis.Of(spent.IssuedAt), Timeout: s.options.OrderTimeout,
	})
	switch {
	case errors.Is(err, shop.ErrNumberTaken): // this attempt stalled, and a retry has settled the token
		order, err = s.replay(ctx, caller.Name, sub, token.ErrGone)
		return order, false, err
	case err != nil && leavesTokenUnspent(err):
		return order, false, errors.Join(s.putBack(spent), err)
	}
	return order, err == nil, err
}

// commitOrder gives the order to the group commit. A cart that changes on the way is read again.
func (s *Service) commitOrder(wanted shop.PlaceOrder) (shop.Order, error) {
	const maxCartReads = 5
	for range maxCartReads {
		command := wanted
		if wanted.Submission.FromCart {
			cart, _, err := s.carts.get(context.Background(), wanted.Buyer) // the token is spent, so the caller's leaving changes nothing
			if err := cmp.Or(err, command.FillFromCart(cart)); err != nil {
				return shop.Order{}, err
			}
		}
		if err := s.groupCommit(&command); !errors.Is(err, shop.ErrCartChanged) {
			return command.Order, err
		}
	}
	return shop.Order{}, batch.ErrBusy
}

// leavesTokenUnspent reports whether a failed attempt gave no verdict on the goods, and stored nothing.
// If a bug hid a commit, the order number's unique key still stops a second order.
func leavesTokenUnspent(err error) bool {
	code := RefusalOf(err).Code
	return slices.Contains([]shop.Code{shop.Invalid, shop.Busy, shop.Unavailable, shop.Internal}, code) && !errors.Is(err, database.ErrCommitUnknown)
}

// putBack returns an error that outranks the attempt's own: an invalid submission must not spend its token.
func (s *Service) putBack(spent *token.Token) error {
	if err := s.options.Tokens.PutBack(spent); err != nil {
		return errors.Join(RefusalOf(err), err)
	}
	return nil
}
