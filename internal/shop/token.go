package shop

import (
	"errors"
	"time"

	"lockstock/internal/platform/millis"
)

const (
	// TokenLife is how long an unspent idempotency token is good for.
	TokenLife = 30 * time.Minute
	// AttemptLife is how long after a token was issued its order can still commit, by the database's clock.
	AttemptLife = 2 * TokenLife
	// RefusalLife is how long a refused token gets its refusal again.
	RefusalLife = 2 * time.Hour
	// AnswerLife is how long after a token was issued its answer is kept. It outlasts both of the above.
	AnswerLife = AttemptLife + RefusalLife + time.Minute
)

// InvalidToken is the final answer for a token that made no order.
func InvalidToken() *Refusal {
	return &Refusal{Code: TokenInvalid, Field: "token", Detail: "This token has made no order of yours and never will. Take a new one."}
}

// ErrTokenAnswered means that another attempt came first, and its answer stands.
var ErrTokenAnswered = errors.New("the token already has its answer")

// An Answer is what became of a spent token: the order with its number, or a refusal. A token has one at most.
type Answer struct {
	Token       string      `json:"token"`
	Buyer       string      `json:"buyer"`
	RequestHash int64       `json:"-"`
	*Refusal                // nil for an order
	At          millis.Time `json:"refused_at"`
}

// IsFinal reports whether an attempt's error is a refusal that is stored as its token's answer.
// After any other, the token can be used again.
func IsFinal(err error) bool {
	refusal, refused := errors.AsType[*Refusal](err)
	return refused && refusal.Code != Invalid
}

// answerToken enters an attempt's result, if that is an order or a final refusal.
func (w *UnitOfWork) answerToken(buyer string, sub Submission, result error) {
	answer := Answer{Token: sub.Token, At: w.Now}
	if IsFinal(result) {
		answer.Buyer, answer.RequestHash = buyer, sub.fingerprint
		errors.As(result, &answer.Refusal)
	} else if result != nil {
		return
	}
	w.AnsweredTokens[sub.Token] = true
	w.Answers = append(w.Answers, answer)
}

// RefuseToken is the command that stores a refusal which needs no look at the stock. With [InvalidToken] it is a
// tombstone: if the token's first attempt has only stalled, the unique key now stops it.
type RefuseToken struct {
	Buyer      string
	Submission Submission
	IssuedAt   millis.Time // of the token
	Refusal    *Refusal
}

// SKUs implements [Command].
func (*RefuseToken) SKUs() []string { return nil }

// Reads implements [Command].
func (c *RefuseToken) Reads(r *ReadSet) { r.newTokens = append(r.newTokens, c.Submission.Token) }

// Decide implements [Command].
func (c *RefuseToken) Decide(w *UnitOfWork) error {
	if w.AnsweredTokens[c.Submission.Token] {
		return ErrTokenAnswered
	}
	if err := CheckClock(w.Now); err != nil { // the token may only look expired
		return err
	}
	if c.IssuedAt.Sub(w.Now) <= AttemptLife { // one from the future is made up, and the purge would never reach its row
		w.answerToken(c.Buyer, c.Submission, c.Refusal)
	}
	return c.Refusal
}

// Replay answers a submission whose token was refused. Only the same request gets the same refusal.
func (a Answer) Replay(buyer string, sub Submission, now millis.Time) *Refusal {
	if a.Buyer != buyer || a.RequestHash != sub.fingerprint || now.Sub(a.At) > RefusalLife {
		return InvalidToken()
	}
	return a.Refusal
}

// Replay answers a submission whose token is the number of this order.
func (o Order) Replay(buyer string, sub Submission) (Order, error) {
	switch {
	case o.Buyer != buyer:
		return Order{}, InvalidToken()
	case o.RequestHash != sub.fingerprint:
		return Order{}, &Refusal{Code: IdempotencyMismatch, Field: "token", Detail: "This token made an order from a different request. Take a new token for a new order."}
	}
	return o, nil
}
