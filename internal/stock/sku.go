package stock

import "time"

// SKU is one kind of goods: its terms, and where its units are.
type SKU struct {
	ID        string `json:"sku" gorm:"column:sku;primaryKey"`
	Terms     `gorm:"embedded"`
	Available int64 `json:"available"`
	Reserved  int64 `json:"reserved"` // in pending orders
	Sold      int64 `json:"sold"`     // in paid orders

	Version      int64 `json:"-"` // raised by every write
	TermsVersion int64 `json:"-"` // raised when the terms are set
}

// TableName tells GORM where a SKU is stored.
func (SKU) TableName() string { return "{skus}" }

// Terms are what a SKU is sold under.
type Terms struct {
	Name   string `json:"name"`
	Price  int64  `json:"price"`
	OnSale bool   `json:"on_sale"`
	Flash  *Flash `json:"flash,omitzero" gorm:"serializer:json"`
}

// Flash confines a sale to a window, which its start identifies.
type Flash struct {
	StartsAt     time.Time `json:"starts_at"`
	EndsAt       time.Time `json:"ends_at"`
	PerBuyer     *int64    `json:"per_buyer,omitzero"`
	OrderTimeout *string   `json:"order_timeout,omitzero"` // a duration, such as "15m"
}
