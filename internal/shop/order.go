package shop

import (
	"gorm.io/gorm"

	"lockstock/internal/platform/millis"
	"lockstock/internal/token"
)

// Status is where an order is in its life: pending, then once paid or cancelled.
type Status string

// The statuses of an order.
const (
	Pending   Status = "pending"
	Paid      Status = "paid"
	Cancelled Status = "cancelled"
	// void marks a row that is no order, and only keeps a refused token's number from being used.
	void Status = "void"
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
	RequestHash int64       `json:"-"`
	CreatedAt   millis.Time `json:"created_at" gorm:"column:created_at_ms;autoCreateTime:false"`
	ExpiresAt   millis.Time `json:"expires_at" gorm:"column:expires_at_ms"`

	// These come from the order's closing.
	PaidAt           millis.Time  `json:"paid_at,omitzero" gorm:"-"`
	PaymentReference string       `json:"payment_reference,omitzero" gorm:"-"`
	CancelledAt      millis.Time  `json:"cancelled_at,omitzero" gorm:"-"`
	CancelReason     CancelReason `json:"cancel_reason,omitzero" gorm:"-"`
}

// TableName tells GORM where an order is stored.
func (Order) TableName() string { return "{orders}" }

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

// TableName tells GORM where an item is stored.
func (Item) TableName() string { return "{order_items}" }

// Anyone is the owner who reaches every buyer's orders.
const Anyone = ""

// Order returns an order of the owner's. Another buyer's order is not found.
func (s *Shop) Order(no, owner string) (Order, error) {
	if len(no) != token.Length {
		return Order{}, unknownOrder()
	}
	order, found, err := s.orders.get(no)
	if err != nil {
		return Order{}, err
	}
	if !found || order.Status == void || owner != Anyone && owner != order.Buyer {
		return Order{}, unknownOrder()
	}
	return order, nil
}

func loadOrders(db *gorm.DB, numbers []string) (map[string]Order, error) {
	var orders []Order
	if err := db.Raw("SELECT * FROM {orders} WHERE order_no IN ?", numbers).Scan(&orders).Error; err != nil {
		return nil, err
	}
	err := complete(db, orders)
	return indexBy(orders, func(o Order) string { return o.No }), err
}

// complete gives orders their items and closings.
func complete(db *gorm.DB, orders []Order) error {
	var all, closed []string
	byNo := make(map[string]*Order, len(orders))
	for i, order := range orders {
		byNo[order.No], all = &orders[i], append(all, order.No)
		if order.Status != Pending {
			closed = append(closed, order.No)
		}
	}
	items, err := selectFor[Item](db, "SELECT * FROM {order_items} WHERE order_no IN ? ORDER BY order_no, line", all)
	if err != nil {
		return err
	}
	for _, item := range items {
		byNo[item.OrderNo].Items = append(byNo[item.OrderNo].Items, item)
	}
	closings, err := selectFor[closing](db, "SELECT * FROM {closings} WHERE order_no IN ?", closed)
	for _, c := range closings {
		byNo[c.OrderNo].apply(c)
	}
	return err
}
