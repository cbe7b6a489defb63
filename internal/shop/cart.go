package shop

import (
	"fmt"
	"math/big"
)

// Cart is what a buyer has picked, at today's prices. It holds no stock.
type Cart struct {
	Items []CartLine `json:"items"`
	Total *big.Int   `json:"total"` // of the checked lines; it can be more than an order may come to
}

// CartLine is one SKU in a cart. Changing a line gives it a new ID, so an ID always means the same goods.
type CartLine struct {
	ID       int64  `json:"-"`
	Buyer    string `json:"-"`
	SKU      string `json:"sku"`
	Name     string `json:"name"`
	Price    int64  `json:"price"`
	Quantity int64  `json:"quantity"`
	Checked  bool   `json:"checked"`
}

// CartLineInput is what a buyer wants a cart line to be.
type CartLineInput struct {
	Quantity int64 `json:"quantity"`
	Checked  *bool `json:"checked,omitzero"` // true if left out
}

// Line returns the input as it is stored, or what is wrong with it.
func (in CartLineInput) Line(buyer, sku string) (CartLine, error) {
	return CartLine{Buyer: buyer, SKU: sku, Quantity: in.Quantity, Checked: in.Checked == nil || *in.Checked}, Line{sku, in.Quantity}.check("")
}

// NewCart adds the lines up.
func NewCart(lines []CartLine) Cart {
	cart := Cart{Items: lines, Total: new(big.Int)}
	for _, line := range lines {
		if line.Checked {
			cart.Total.Add(cart.Total, new(big.Int).Mul(big.NewInt(line.Price), big.NewInt(line.Quantity)))
		}
	}
	return cart
}

// FullCart refuses a line that would be one too many.
func FullCart(sku string) *Refusal {
	return &Refusal{Code: Invalid, Field: "sku", SKU: sku, Detail: fmt.Sprintf("A cart holds at most %d lines. Remove one first.", MaxLines)}
}
