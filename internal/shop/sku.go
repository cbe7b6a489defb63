package shop

import "cmp"

// SKU is one kind of goods: its terms, and where its units are.
type SKU struct {
	ID string `json:"sku"`
	Terms
	Available int64 `json:"available"`
	Reserved  int64 `json:"reserved"` // in pending orders
	Sold      int64 `json:"sold"`     // in paid orders

	Version      int64 `json:"-"` // raised by every write
	TermsVersion int64 `json:"-"` // raised when the terms are set
	// Damage says why the stored terms cannot be read. Such a SKU is off sale, and its orders can still be closed.
	Damage error `json:"-"`
}

// Terms are what a SKU is sold under.
type Terms struct {
	Name   string `json:"name"`
	Price  int64  `json:"price"`
	OnSale bool   `json:"on_sale"`
	Flash  *Flash `json:"flash,omitzero"`
}

// SKUInput is the terms that an admin asks for.
type SKUInput struct {
	Name   string `json:"name"`
	Price  *int64 `json:"price"`
	OnSale *bool  `json:"on_sale,omitzero"` // true if left out
	Flash  *Flash `json:"flash,omitzero"`
}

// Terms returns the input as it is stored, or what is wrong with it.
func (in SKUInput) Terms() (terms Terms, err error) {
	if err := cmp.Or(checkText("name", in.Name, MaxNameChars), checkMoney("price", in.Price)); err != nil {
		return terms, err
	}
	terms = Terms{Name: in.Name, Price: *in.Price, OnSale: in.OnSale == nil || *in.OnSale}
	if in.Flash != nil {
		terms.Flash, err = in.Flash.checked()
	}
	return terms, err
}

func (t Terms) input() SKUInput { return SKUInput{t.Name, &t.Price, &t.OnSale, t.Flash} }
