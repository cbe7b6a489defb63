package shop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
)

// Payment is a payment system's notice that it has taken money for an order.
type Payment struct {
	Reference string `json:"reference"`
	Amount    *int64 `json:"amount"`
}

// Pay marks an order paid. The same payment again changes nothing.
// A payment that is refused is kept, since someone has to look at the money.
func (s *Shop) Pay(ctx context.Context, no string, payment Payment) (Order, error) {
	if err := cmp.Or(checkReference("reference", payment.Reference), checkMoney("amount", payment.Amount)); err != nil {
		return Order{}, err
	}
	order, err := s.Order(no, Anyone)
	if err == nil && *payment.Amount == order.Total {
		order, err = s.close(order, closing{PaymentReference: payment.Reference})
	}
	var refusal *Refusal
	switch {
	case err == nil:
		if refusal = payment.refusalBy(order); refusal == nil {
			return order, nil
		}
	case !errors.As(err, &refusal) && !errors.Is(err, errReferenceUsed):
		return Order{}, err
	}
	return Order{}, s.refusePayment(ctx, no, payment, refusal)
}

// refusePayment keeps the payment, and returns its refusal. The other refusals all mean "refund",
// which would be wrong for a charge that has paid another order.
func (s *Shop) refusePayment(ctx context.Context, no string, payment Payment, refusal *Refusal) error {
	// The record must not depend on the payer staying for the answer.
	return s.briefly(context.WithoutCancel(ctx), func(db *gorm.DB) error {
		var paid []string
		if err := db.Model(&closing{}).Where("payment_reference = ?", payment.Reference).Order("reference_scope").Pluck("order_no", &paid).Error; err != nil {
			return err
		}
		switch {
		case len(paid) > 0 && !slices.Contains(paid, no):
			refusal = &Refusal{Code: ReferenceUsed, Field: "reference", PaidOrderNo: paid[0], Detail: fmt.Sprintf("This charge has already paid order %s. Do not refund it: alert someone.", paid[0])}
		case refusal == nil:
			return fmt.Errorf("a reference was used, and is now free: %w", database.ErrNotPrimary)
		case refusal.Code == NotFound:
			return refusal
		}
		no = fmt.Sprintf("%.*s", maxIDChars, strings.ToValidUTF8(no, "?")) // an unknown order's number can be any text
		err := db.Exec("INSERT INTO {refused_payments} (order_no, reference, amount, code, refused_at_ms) VALUES (?, ?, ?, ?, {now_ms})",
			no, payment.Reference, *payment.Amount, refusal.Code).Error
		if database.IsDuplicate(err) {
			err = nil
			if refusal.Code == ReferenceUsed {
				err = db.Table("{refused_payments}").Where("order_no = ? AND reference = ?", no, payment.Reference).Update("code", ReferenceUsed).Error
			}
		}
		return cmp.Or(err, error(refusal))
	})
}

func (p Payment) refusalBy(order Order) *Refusal {
	switch {
	case order.Status == Cancelled:
		return &Refusal{Code: OrderCancelled, Detail: "This order was cancelled. Refund the payment."}
	case order.Status == Paid && order.PaymentReference != p.Reference:
		return &Refusal{Code: AlreadyPaid, Field: "reference", Detail: "This order was paid under another reference. Refund this payment."}
	case *p.Amount != order.Total:
		return &Refusal{Code: AmountMismatch, Field: "amount", Detail: fmt.Sprintf("The order's total is %d. Send that amount, or refund the payment.", order.Total)}
	}
	return nil
}

// RefusedPayment is money that was taken for an order which did not accept it.
type RefusedPayment struct {
	Seq       int64       `json:"-"`
	OrderNo   string      `json:"order_no"`
	Reference string      `json:"reference"`
	Amount    int64       `json:"amount"`
	Code      Code        `json:"code"`
	RefusedAt millis.Time `json:"refused_at" gorm:"column:refused_at_ms"`
	// PaidOrderNo is another order that the charge has paid. Then no refund is owed.
	PaidOrderNo string `json:"paid_order_no,omitzero"`
}

// RefusedPayments lists the refused payments, newest first, of one order or of all if orderNo is empty.
// One that went on to pay its order, with the right amount, is left out.
func (s *Shop) RefusedPayments(ctx context.Context, orderNo string, paging Paging) (Page[RefusedPayment], error) {
	return list[RefusedPayment]{
		name: "refused-payments",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			db = db.Table("{refused_payments} r").
				Select("r.*, (SELECT c.order_no FROM {closings} c WHERE c.payment_reference = r.reference AND c.reference_scope = '') AS paid_order_no").Order("seq DESC").
				Where("NOT EXISTS (SELECT 1 FROM {closings} c WHERE c.order_no = r.order_no AND c.payment_reference = r.reference)")
			if orderNo != "" {
				db = db.Where("order_no = ?", orderNo)
			}
			if after != nil {
				db = db.Where("seq < ?", after.Number)
			}
			return db
		},
		positionOf: func(p RefusedPayment) position { return position{Number: p.Seq} },
	}.page(ctx, s, paging)
}
