package shop

import (
	"lockstock/internal/platform/millis"
)

// Status is where an order is in its life: pending, then once paid or cancelled.
type Status string

// The statuses of an order.
const (
	Pending   Status = "pending"
	Paid      Status = "paid"
	Cancelled Status = "cancelled"
)

// CancelReason says who or what cancelled an order.
type CancelReason string

// The reasons to cancel.
const (
	ByBuyer   CancelReason = "buyer"
	ByAdmin   CancelReason = "admin"
	ByTimeout CancelReason = "timeout"
)

// Order is a buyer's order. Its number is the token that it was submitted with.
type Order struct {
	No          string      `json:"order_no" gorm:"column:order_no;primaryKey"`
	Buyer       string      `json:"buyer"`
	Status      Status      `json:"status"`
	Items       []Item      `json:"items" gorm:"-"`
	Total       int64       `json:"total"`
	Receiver    Receiver    `json:"receiver" gorm:"embedded;embeddedPrefix:receiver_"`
	LastLine    int64       `json:"-"` // the items count from 0
	RequestHash int64       `json:"-"`
	CreatedAt   millis.Time `json:"created_at" gorm:"column:created_at_ms;autoCreateTime:false"`
	ExpiresAt   millis.Time `json:"expires_at" gorm:"column:expires_at_ms"`

	// These come from the order's closing.
	PaidAt           millis.Time  `json:"paid_at,omitzero" gorm:"-"`
	PaymentReference string       `json:"payment_reference,omitzero" gorm:"-"`
	CancelledAt      millis.Time  `json:"cancelled_at,omitzero" gorm:"-"`
	CancelReason     CancelReason `json:"cancel_reason,omitzero" gorm:"-"`
}

// Receiver is who gets the goods.
type Receiver struct {
	Name    string `json:"name"`
	Mobile  string `json:"mobile"`
	Address string `json:"address,omitzero"`
}

// Item is a line of an order, with the terms that it was sold under.
type Item struct {
	OrderNo   string       `json:"-"`
	Line      int64        `json:"-"`
	SKU       string       `json:"sku"`
	Name      string       `json:"name"`
	Price     int64        `json:"price"`
	Quantity  int64        `json:"quantity"`
	Window    *millis.Time `json:"-" gorm:"column:window_ms"` // nil outside a flash sale
	PerBuyer  *int64       `json:"-"`
	CreatedAt millis.Time  `json:"-" gorm:"column:created_at_ms;autoCreateTime:false"`
}
