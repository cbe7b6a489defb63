package stock

import (
	"encoding/json"
	"fmt"
	"time"

	"lockstock/internal/platform/millis"
)

// SKU is one kind of goods: its terms, and where its units are.
type SKU struct {
	ID        string `json:"sku" gorm:"column:sku;primaryKey"`
	Terms     `gorm:"embedded"`
	Available int64 `json:"available"`
	Reserved  int64 `json:"reserved"` // in pending orders
	Sold      int64 `json:"sold"`     // in paid orders

	Version      int64 `json:"-"` // raised by every write
	TermsVersion int64 `json:"-"` // raised when the terms are set
	// Damage says why the stored terms cannot be read. Such a SKU is off sale, and its orders can still be closed.
	Damage error `json:"-" gorm:"-"`
}

// TableName tells GORM where a SKU is stored.
func (SKU) TableName() string { return "{skus}" }

// Row is a SKU as it is read, so that damaged terms fail one SKU and not the whole query.
type Row struct {
	ID                                                      string `gorm:"column:sku"`
	Name                                                    string
	OnSale                                                  bool
	Flash                                                   string
	Price, Available, Reserved, Sold, Version, TermsVersion int64
	NowMs                                                   millis.Time
}

// SKU decodes the row.
func (r Row) SKU() SKU {
	sku := SKU{ID: r.ID, Terms: Terms{Name: r.Name, Price: r.Price, OnSale: r.OnSale}, Available: r.Available, Reserved: r.Reserved, Sold: r.Sold, Version: r.Version, TermsVersion: r.TermsVersion}
	if r.Flash == "" {
		return sku
	}
	if err := json.Unmarshal([]byte(r.Flash), &sku.Flash); err != nil {
		sku.Flash, sku.OnSale, sku.Damage = nil, false, fmt.Errorf("the flash column of SKU %q is damaged; a PUT of the SKU replaces it: %w", r.ID, err)
	}
	return sku
}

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
