package shop

import (
	"cmp"
	"context"
	"fmt"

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
// A payment that is refused is kept, since someone is owed a refund.
func (s *Shop) Pay(ctx context.Context, no string, payment Payment) (Order, error) {
	if err := cmp.Or(checkID("reference", payment.Reference), checkMoney("amount", payment.Amount)); err != nil {
		return Order{}, err
	}
	order, err := s.Order(no, Anyone)
	if err == nil && *payment.Amount == order.Total {
		order, err = s.close(order, closing{PaymentReference: payment.Reference})
	}
	if err != nil {
		return Order{}, err
	}
	refusal := payment.refusalBy(order)
	if refusal == nil {
		return order, nil
	}
	if err := s.keepRefused(ctx, order, payment, refusal.Code); err != nil {
		return Order{}, err
	}
	return Order{}, refusal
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
}

func (s *Shop) keepRefused(ctx context.Context, order Order, payment Payment, code Code) error {
	// The record must not depend on the payer staying for the answer.
	err := s.briefly(context.WithoutCancel(ctx), func(db *gorm.DB) error {
		return db.Exec("INSERT INTO {refused_payments} (order_no, reference, amount, code, refused_at_ms) VALUES (?, ?, ?, ?, {now_ms})",
			order.No, payment.Reference, *payment.Amount, code).Error
	})
	if database.IsDuplicate(err) {
		return nil
	}
	return err
}

// RefusedPayments lists the refused payments, newest first, of one order or of all if orderNo is empty.
// One that went on to pay its order, with the right amount, is left out.
func (s *Shop) RefusedPayments(ctx context.Context, orderNo string, paging Paging) (Page[RefusedPayment], error) {
	return list[RefusedPayment]{
		name: "refused-payments",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			db = db.Table("{refused_payments} r").Order("seq DESC").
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
