package shop

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"

	"lockstock/internal/outbox"
	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
)

var (
	errNotPending    = errors.New("the order is no longer pending")
	errReferenceUsed = errors.New("the charge has paid another order")
	errNotDue        = errors.New("the order's deadline has not come")
)

// A closing is how an order stopped being pending. It has a payment reference or a cancel reason.
type closing struct {
	OrderNo          string
	At               millis.Time `gorm:"column:closed_at_ms"`
	PaymentReference string
	CancelReason     CancelReason
	// ReferenceScope is empty for a payment, so that a unique key lets its reference pay no other order.
	ReferenceScope string
}

func (closing) TableName() string { return "{closings}" }

func (c closing) status() Status {
	if c.CancelReason == "" {
		return Paid
	}
	return Cancelled
}

func (o *Order) apply(c closing) {
	o.Status, o.PaymentReference, o.CancelReason = c.status(), c.PaymentReference, c.CancelReason
	if o.Status == Paid {
		o.PaidAt = c.At
	} else {
		o.CancelledAt = c.At
	}
}

// closeOrder is the command that pays an order, reserved → sold, or cancels it, reserved → available.
type closeOrder struct {
	order   Order // read beforehand: only its status can have changed since
	closing closing
}

func (c *closeOrder) skus() []string {
	skus := make([]string, len(c.order.Items))
	for i, item := range c.order.Items {
		skus[i] = item.SKU
	}
	return skus
}

func (c *closeOrder) ask(q *questions) {
	q.orders = append(q.orders, c.order.No)
	if c.closing.status() == Paid {
		q.newReferences = append(q.newReferences, c.closing.PaymentReference)
	}
	for _, item := range c.order.Items {
		if item.Window != nil && c.closing.status() == Cancelled {
			q.allowances = append(q.allowances, allowanceOf(item, c.order.Buyer))
		}
	}
}

func (c *closeOrder) decide(l *ledger) error {
	order, status := c.order, c.closing.status()
	if l.statuses[order.No] != Pending {
		return errNotPending
	}
	for _, item := range order.Items {
		if l.skus[item.SKU] == nil {
			return fmt.Errorf("order %s has a line of SKU %q, whose row is missing", order.No, item.SKU)
		}
	}
	if c.closing.CancelReason == ByTimeout && l.now < order.ExpiresAt {
		return errNotDue
	}
	if status == Paid && l.usedReferences[c.closing.PaymentReference] {
		return errReferenceUsed
	}
	c.closing.OrderNo, c.closing.At = order.No, max(l.now, order.CreatedAt)
	news, err := json.Marshal(event{order.No, order.Buyer, order.Items, order.Total, c.closing.At})
	if err != nil {
		return err
	}

	for _, item := range order.Items {
		if status == Paid {
			l.skus[item.SKU].move(0, -item.Quantity, +item.Quantity)
		} else {
			l.skus[item.SKU].move(+item.Quantity, -item.Quantity, 0)
			l.useAllowance(item, order.Buyer, -item.Quantity)
		}
	}
	if status == Paid {
		l.usedReferences[c.closing.PaymentReference] = true
	} else {
		c.closing.ReferenceScope = order.No
	}
	l.statuses[order.No] = status
	l.closed = append(l.closed, c.closing)
	l.outgoing.Announce(outbox.Event{Key: "order." + string(status), ID: order.No + "." + string(status), Body: news})
	return nil
}

// An event tells other systems that an order was paid or cancelled.
type event struct {
	OrderNo string      `json:"order_no"`
	Buyer   string      `json:"buyer"`
	Items   []Item      `json:"items"`
	Total   int64       `json:"total"`
	At      millis.Time `json:"at"`
}

// close closes an order unless someone else has, and returns it as it then stands.
func (s *Shop) close(order Order, how closing) (Order, error) {
	if order.Status != Pending {
		return order, nil
	}
	c := &closeOrder{order, how}
	switch err := s.write(c); {
	case errors.Is(err, errNotPending):
		if order, err = s.Order(order.No, Anyone); err == nil && order.Status == Pending {
			return Order{}, fmt.Errorf("order %s was closed, and is now pending: %w", order.No, database.ErrNotPrimary)
		}
		return order, err
	case err != nil:
		return Order{}, err
	}
	order.apply(c.closing)
	return order, nil
}

// Cancel cancels an order of the owner's, or as an admin one of [Anyone]'s. Cancelling again changes nothing.
func (s *Shop) Cancel(no, owner string) (Order, error) {
	order, err := s.Order(no, owner)
	if err != nil {
		return Order{}, err
	}
	reason := ByBuyer
	if owner == Anyone {
		reason = ByAdmin
	}
	order, err = s.close(order, closing{CancelReason: reason})
	if order.Status == Paid {
		return Order{}, &Refusal{Code: AlreadyPaid, Detail: "This order is paid and cannot be cancelled. Ask the shop for a refund."}
	}
	return order, err
}
