package shop

import (
	"context"
	"errors"
	"fmt"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/token"
)

// Submit turns a token into an order. However often a submission is sent, it ends as exactly one order
// or a final refusal. The call that made the order returns created.
func (s *Shop) Submit(ctx context.Context, buyer string, sub Submission) (order Order, created bool, err error) {
	if sub, err = sub.checked(); err != nil {
		return Order{}, false, err
	}
	spent, err := s.options.Tokens.Spend(buyer, sub.Token)
	if err != nil {
		order, err = s.replay(ctx, buyer, sub, err)
		return order, false, err
	}
	order, err = s.place(buyer, sub, spent)
	if errors.Is(err, errNumberTaken) { // this attempt stalled, and a retry gave the token up
		order, err = s.replay(ctx, buyer, sub, token.ErrGone)
		return order, false, err
	}
	if err != nil && leavesTokenUnspent(err) {
		err = errors.Join(s.putBack(spent), err)
	}
	return order, err == nil, err
}

// place sends the order down the write path. A cart that changes on the way is read again.
func (s *Shop) place(buyer string, sub Submission, spent *token.Token) (Order, error) {
	const maxCartReads = 5
	for range maxCartReads {
		p := &placeOrder{buyer: buyer, submission: sub, lines: sub.Items, issuedAt: millis.Of(spent.IssuedAt), timeout: s.options.OrderTimeout}
		if sub.FromCart {
			if err := s.fillFromCart(p); err != nil {
				return Order{}, err
			}
		}
		if err := s.write(p); !errors.Is(err, errCartChanged) {
			return p.order, err
		}
	}
	return Order{}, batch.ErrBusy
}

// leavesTokenUnspent reports whether a failed attempt gave no verdict on the goods, and stored nothing.
// If a bug hid a commit, the order number's unique key still stops a second order.
func leavesTokenUnspent(err error) bool {
	code := RefusalOf(err).Code
	return (code == Invalid || code == Busy || code == Unavailable || code == Internal) && !errors.Is(err, database.ErrCommitUnknown)
}

// putBack returns an error that outranks the attempt's own: an invalid submission must not spend its token.
func (s *Shop) putBack(spent *token.Token) error {
	if err := s.options.Tokens.PutBack(spent); err != nil {
		return errors.Join(RefusalOf(err), err)
	}
	return nil
}

// IssueToken gives the buyer the right to one order.
func (s *Shop) IssueToken(buyer string) (*token.Token, error) {
	issued, err := s.options.Tokens.Issue(buyer)
	if errors.Is(err, token.ErrTooMany) {
		return nil, &Refusal{Code: TooManyTokens, Detail: fmt.Sprintf("You hold %d unspent tokens. Use one, or wait until one expires.", token.MaxUnspent)}
	}
	return issued, err
}
