package shop

import (
	"encoding/json/v2"
	"fmt"

	"lockstock/internal/platform/millis"
)

// An Event tells other systems what has happened to an order. It has one of the two bodies.
type Event struct {
	Key       string // the routing key
	MessageID string
	Closed    *ClosingEvent
	Amended   *AmendmentEvent
}

// ClosingEvent is the body of order.paid and order.cancelled.
type ClosingEvent struct {
	OrderNo          string       `json:"order_no"`
	Buyer            string       `json:"buyer"`
	Items            []Item       `json:"items"`
	Total            int64        `json:"total"`
	PaymentReference string       `json:"payment_reference,omitzero"`
	CancelReason     CancelReason `json:"cancel_reason,omitzero"`
	Metadata         Metadata     `json:"metadata,omitzero"`
	At               millis.Time  `json:"at"`
}

// AmendmentEvent is the body of the other events.
type AmendmentEvent struct {
	Amendment
	Buyer    string      `json:"buyer"`
	Metadata Metadata    `json:"metadata,omitzero"`
	At       millis.Time `json:"at"`
}

func closingEvent(o Order, c Closing) Event {
	return Event{Key: "order." + string(c.Status()), MessageID: o.No + "." + string(c.Status()),
		Closed: &ClosingEvent{o.No, o.Buyer, o.Items, o.Total, c.PaymentReference, c.CancelReason, o.Metadata, c.At}}
}

// amendmentKeys do not start with "order", so that a subscriber to order.* gets only closings.
var amendmentKeys = map[AmendmentType]string{Shipment: "shipment.created", Return: "return.created", ReceiverChange: "receiver.changed"}

func amendmentEvent(o Order, a Amendment) Event {
	return Event{Key: amendmentKeys[a.Type], MessageID: fmt.Sprintf("%s.%s.%d", o.No, a.Type, a.Revision),
		Amended: &AmendmentEvent{a, o.Buyer, o.Metadata, a.CreatedAt}}
}

// Body returns the event as JSON.
func (e Event) Body() ([]byte, error) {
	if e.Closed != nil {
		return json.Marshal(e.Closed)
	}
	return json.Marshal(e.Amended)
}
