package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/store"
)

// Pay marks an order paid. The same payment again changes nothing.
// A payment that is refused is kept, since someone has to look at the money.
func (s *Service) Pay(ctx context.Context, caller shop.Caller, no string, payment shop.Payment) (shop.Order, error) {
	if err := cmp.Or(caller.May(shop.PayOrder), payment.Check()); err != nil {
		return shop.Order{}, err
	}
	ctx = context.WithoutCancel(ctx) // the record must not depend on the payer staying for the answer
	order, err := s.Order(ctx, caller, no)
	if err == nil && payment.RefusalBy(order) == nil {
		order, err = s.close(ctx, order, shop.Closing{PaymentReference: payment.Reference})
	}
	var refusal *shop.Refusal
	switch {
	case err == nil:
		if refusal = payment.RefusalBy(order); refusal == nil {
			return order, nil
		}
	case !errors.As(err, &refusal) && !errors.Is(err, shop.ErrReferenceUsed):
		return shop.Order{}, err
	}
	return shop.Order{}, s.withTimeout(ctx, func(db *gorm.DB) error { return refusePayment(db, no, payment, refusal) })
}

// refusePayment keeps the payment, and returns the refusal: reference_used if that applies, or else the one given.
func refusePayment(db *gorm.DB, no string, payment shop.Payment, refusal *shop.Refusal) error {
	switch paid, err := store.OrdersPaidBy(db, payment.Reference); {
	case err != nil:
		return err
	case len(paid) > 0 && !slices.Contains(paid, no):
		refusal = shop.UsedReference(paid[0])
	case refusal == nil:
		return fmt.Errorf("a reference was used, and now is not: %w", database.ErrNotPrimary)
	case refusal.Code == shop.NotFound:
		return refusal
	}
	no = fmt.Sprintf("%.*s", shop.MaxIDChars, strings.ToValidUTF8(no, "?")) // an unknown order's number can be any text
	if err := store.KeepRefusedPayment(db, shop.RefusedPayment{OrderNo: no, Reference: payment.Reference, Amount: *payment.Amount, Code: refusal.Code}); err != nil {
		return err
	}
	return refusal
}

// RefusedPayments lists the refused payments, newest first.
func (s *Service) RefusedPayments(ctx context.Context, caller shop.Caller, filter shop.RecordFilter, paging shop.Paging) (shop.Page[shop.RefusedPayment], error) {
	return s.records(ctx, caller, func(db *gorm.DB) (shop.Page[shop.RefusedPayment], error) {
		return store.RefusedPaymentPage(db, filter, paging)
	})
}
