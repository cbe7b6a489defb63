package shop

import (
	"cmp"
	"fmt"

	"lockstock/internal/platform/millis"
)

// Payment is a payment system's notice that it has taken money for an order.
type Payment struct {
	Reference string `json:"reference"`
	Amount    *int64 `json:"amount"`
}

// Check returns what is wrong with the notice itself.
func (p Payment) Check() error {
	return cmp.Or(checkReference("reference", p.Reference), checkMoney("amount", p.Amount))
}

// UsedReference refuses a charge that has paid another order. It outranks the other refusals, which all mean "refund".
func UsedReference(paidOrderNo string) *Refusal {
	return &Refusal{Code: ReferenceUsed, Field: "reference", PaidOrderNo: paidOrderNo, Detail: fmt.Sprintf("This charge has already paid order %s. Do not refund it: alert someone.", paidOrderNo)}
}

// RefusalBy returns nil if this payment has paid the order, or can.
func (p Payment) RefusalBy(order Order) *Refusal {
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
