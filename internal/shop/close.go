package shop

import (
	"errors"
	"fmt"

	"lockstock/internal/platform/millis"
)

// The reasons for which an order is left as it is.
var (
	ErrNotPending    = errors.New("the order is no longer pending")
	ErrReferenceUsed = errors.New("the charge has paid another order")
	ErrNotDue        = errors.New("the order's deadline has not come")
)

// A Closing is how an order stopped being pending. It has a payment reference or a cancel reason.
type Closing struct {
	OrderNo          string
	At               millis.Time `gorm:"column:closed_at_ms"`
	PaymentReference string
	CancelReason     CancelReason
	// ReferenceScope is empty for a payment, so that a unique key lets its reference pay no other order.
	ReferenceScope string
}

// Status is what the order becomes.
func (c Closing) Status() Status {
	if c.CancelReason == "" {
		return Paid
	}
	return Cancelled
}

// Close shows a closing in the order.
func (o *Order) Close(c Closing) {
	o.Status, o.PaymentReference, o.CancelReason = c.Status(), c.PaymentReference, c.CancelReason
	if o.Status == Paid {
		o.PaidAt = c.At
	} else {
		o.CancelledAt = c.At
	}
}

// CloseOrder is the command that pays an order, reserved → sold, or cancels it, reserved → available.
type CloseOrder struct {
	Order   Order // read beforehand: only its status can have changed since
	Closing Closing
}

// SKUs implements [Command].
func (c *CloseOrder) SKUs() []string {
	skus := make([]string, len(c.Order.Items))
	for i, item := range c.Order.Items {
		skus[i] = item.SKU
	}
	return skus
}

// Reads implements [Command].
func (c *CloseOrder) Reads(r *ReadSet) {
	r.Orders = append(r.Orders, c.Order.No)
	if c.Closing.Status() == Paid {
		r.newReferences = append(r.newReferences, c.Closing.PaymentReference)
	}
	for _, item := range c.Order.Items {
		if item.Window != nil && c.Closing.Status() == Cancelled {
			r.Allowances = append(r.Allowances, allowanceOf(item, c.Order.Buyer))
		}
	}
}

// Decide implements [Command].
func (c *CloseOrder) Decide(w *UnitOfWork) error {
	order, status := c.Order, c.Closing.Status()
	if w.Statuses[order.No] != Pending {
		return ErrNotPending
	}
	for _, item := range order.Items {
		if w.SKUs[item.SKU] == nil {
			return fmt.Errorf("order %s has a line of SKU %q, whose row is missing", order.No, item.SKU)
		}
	}
	if c.Closing.CancelReason == ByTimeout && w.Now < order.ExpiresAt {
		return ErrNotDue
	}
	if status == Paid && w.UsedReferences[c.Closing.PaymentReference] {
		return ErrReferenceUsed
	}
	c.Closing.OrderNo, c.Closing.At = order.No, max(w.Now, order.CreatedAt)

	for _, item := range order.Items {
		if status == Paid {
			w.SKUs[item.SKU].move(0, -item.Quantity, +item.Quantity)
		} else {
			w.SKUs[item.SKU].move(+item.Quantity, -item.Quantity, 0)
			w.useAllowance(item, order.Buyer, -item.Quantity)
		}
	}
	if status == Paid {
		w.UsedReferences[c.Closing.PaymentReference] = true
	} else {
		c.Closing.ReferenceScope = order.No
	}
	w.Statuses[order.No] = status
	w.Closed = append(w.Closed, c.Closing)
	w.Events = append(w.Events, Event{status, order.No, order.Buyer, order.Items, order.Total, c.Closing.At})
	return nil
}

// An Event tells other systems that an order was paid or cancelled.
type Event struct {
	Status  Status      `json:"-"`
	OrderNo string      `json:"order_no"`
	Buyer   string      `json:"buyer"`
	Items   []Item      `json:"items"`
	Total   int64       `json:"total"`
	At      millis.Time `json:"at"`
}

// CancelReasonFor says how a cancel by this caller is recorded.
func CancelReasonFor(caller Caller) CancelReason {
	if caller.Role == Buyer {
		return ByBuyer
	}
	return ByAdmin
}
