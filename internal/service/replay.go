package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
	"lockstock/internal/store"
	"lockstock/internal/token"
)

// replay answers a submission that could not be decided, for the reason given, from what is stored under its token.
// So an answer outlives Redis, and is the same on every instance.
func (s *Service) replay(ctx context.Context, buyer string, sub shop.Submission, reason error) (shop.Order, error) {
	if errors.Is(reason, token.ErrForeign) {
		return shop.Order{}, shop.InvalidToken()
	}
	answer, answered, err := s.answers.get(ctx, sub.Token)
	if err != nil {
		return shop.Order{}, err
	}
	if answer.Refusal != nil {
		return shop.Order{}, answer.Replay(buyer, sub, answer.Now)
	}
	order, found, err := s.findOrder(ctx, sub.Token) // it outlives the answer's row
	switch {
	case err != nil:
		return shop.Order{}, err
	case found:
		return order.Replay(buyer, sub)
	case answered:
		return shop.Order{}, fmt.Errorf("token %s made an order, whose row is missing", sub.Token)
	case errors.Is(reason, token.ErrInUse):
		return shop.Order{}, &shop.Refusal{Code: shop.TokenInUse, Field: "token", Detail: "An earlier request with this token may still be running. Send the same request again."}
	case !errors.Is(reason, token.ErrGone):
		return shop.Order{}, reason
	}
	// The token is gone and has no answer. A tombstone makes that final, unless a stalled attempt commits first.
	issuedAt, _ := token.IssuedAt(sub.Token, buyer)
	err = s.groupCommit(&shop.RefuseToken{Buyer: buyer, Submission: sub, IssuedAt: millis.Of(issuedAt), Refusal: shop.InvalidToken()})
	if errors.Is(err, shop.ErrTokenAnswered) {
		return s.replay(ctx, buyer, sub, err)
	}
	return shop.Order{}, err
}

// Refusals lists why orders were refused, to one buyer or to all if buyer is empty.
func (s *Service) Refusals(ctx context.Context, caller shop.Caller, buyer string, paging shop.Paging) (shop.Page[shop.Answer], error) {
	if err := cmp.Or(caller.May(shop.ReadRecords), shop.OrderFilter{Buyer: buyer}.Check()); err != nil {
		return shop.Page[shop.Answer]{}, err
	}
	return s.query(ctx, func(db *gorm.DB) (shop.Page[shop.Answer], error) { return store.RefusalPage(db, buyer, paging) })
}

// PurgeAnswers deletes the answers that nothing needs any more. Tokens sort by their time, so that needs no index.
// It rests for twice as long as it works, which leaves the database to the sale.
func (s *Service) PurgeAnswers(ctx context.Context) error {
	now, err := s.query(ctx, database.Now)
	if err != nil {
		return err
	}
	if err := shop.CheckClock(now); err != nil {
		return err
	}
	before := token.FirstAt(now.Add(-shop.AnswerLife).UTC())
	for last := ""; ctx.Err() == nil; {
		began := time.Now()
		last, err = s.query(context.WithoutCancel(ctx), func(db *gorm.DB) (string, error) { return store.DeleteAnswers(db, last, before, 2000) })
		if err != nil || last == "" {
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(2 * time.Since(began)):
		}
	}
	return nil // the next round goes on
}
