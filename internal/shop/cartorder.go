package shop

import (
	"context"
	"strconv"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
)

// fillFromCart gives an order the checked lines of its buyer's cart.
func (s *Shop) fillFromCart(p *placeOrder) error {
	lines, _, err := s.carts.get(p.buyer)
	for _, line := range lines {
		if line.Checked {
			p.lines, p.cartLines = append(p.lines, Line{line.SKU, line.Quantity}), append(p.cartLines, line.ID)
		}
	}
	if err == nil && len(p.lines) == 0 {
		return &Refusal{Code: Invalid, Field: "from_cart", Detail: "No line of the cart is checked. Check one first."}
	}
	return err
}

// deleteOrderedLines tidies up after an order. The lines have been hidden since its commit, and one that
// the buyer has changed or added again has another ID.
func (s *Shop) deleteOrderedLines(ctx context.Context, lineIDs []string) error {
	ids := make([]int64, len(lineIDs))
	for i, id := range lineIDs {
		ids[i], _ = strconv.ParseInt(id, 10, 64) // nonsense matches no line
	}
	return s.briefly(ctx, func(db *gorm.DB) error {
		return database.Delete(db, "{cart_lines}", "id", ids, "ordered")
	})
}
