package shop

import (
	"context"
	"fmt"
	"math/big"
	"time"

	"github.com/cenkalti/backoff/v5"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lockstock/internal/platform/database"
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

// Pick is what a buyer wants a cart line to be.
type Pick struct {
	Quantity int64 `json:"quantity"`
	Checked  *bool `json:"checked,omitzero"` // true if left out
}

// Cart returns the buyer's cart.
func (s *Shop) Cart(buyer string) (Cart, error) {
	lines, _, err := s.carts.get(buyer)
	cart := Cart{Items: lines, Total: new(big.Int)}
	for _, line := range lines {
		if line.Checked {
			cart.Total.Add(cart.Total, new(big.Int).Mul(big.NewInt(line.Price), big.NewInt(line.Quantity)))
		}
	}
	return cart, err
}

func loadCarts(db *gorm.DB, buyers []string) (map[string][]CartLine, error) {
	lines, err := selectFor[CartLine](db, `SELECT l.id, l.buyer, l.sku, s.name, s.price, l.quantity, l.checked
		FROM {cart_lines} l {then_join} {skus} s ON s.sku = l.sku WHERE l.buyer IN ? AND NOT l.ordered ORDER BY l.buyer, l.sku`, buyers)
	carts := map[string][]CartLine{}
	for _, line := range lines {
		carts[line.Buyer] = append(carts[line.Buyer], line)
	}
	return carts, err
}

// PutCartLine adds a SKU to the buyer's cart, or replaces its line.
func (s *Shop) PutCartLine(ctx context.Context, buyer, sku string, pick Pick) error {
	if err := (Line{sku, pick.Quantity}).check(""); err != nil {
		return err
	}
	if _, err := s.SKU(sku); err != nil {
		return err
	}
	return s.replaceCartLine(ctx, buyer, sku, func(tx *gorm.DB) error {
		added := tx.Exec(`INSERT INTO {cart_lines} (buyer, sku, quantity, checked, ordered) SELECT ?, ?, ?, ?, FALSE
			FROM (SELECT COUNT(*) AS n FROM {cart_lines} WHERE buyer = ? AND NOT ordered) others WHERE n < ?`,
			buyer, sku, pick.Quantity, pick.Checked == nil || *pick.Checked, buyer, MaxLines)
		if added.Error == nil && added.RowsAffected == 0 {
			return &Refusal{Code: Invalid, Field: "sku", SKU: sku, Detail: fmt.Sprintf("A cart holds at most %d lines. Remove one first.", MaxLines)}
		}
		return added.Error
	})
}

// DeleteCartLine takes a SKU out of the buyer's cart, if it is there.
func (s *Shop) DeleteCartLine(ctx context.Context, buyer, sku string) error {
	if err := checkID("sku", sku); err != nil {
		return err
	}
	return s.replaceCartLine(ctx, buyer, sku, func(*gorm.DB) error { return nil })
}

type cartRow struct {
	Buyer string `gorm:"primaryKey"`
}

func (cartRow) TableName() string { return "{carts}" }

// replaceCartLine locks the cart, deletes the SKU's line, and lets add put another in its place.
func (s *Shop) replaceCartLine(ctx context.Context, buyer, sku string, add func(tx *gorm.DB) error) error {
	replace := func(tx *gorm.DB) error {
		if err := tx.Clauses(clause.OnConflict{DoNothing: true}).Create(&cartRow{buyer}).Error; err != nil {
			return err
		}
		if err := tx.Exec("DELETE FROM {cart_lines} WHERE buyer = ? AND sku = ?", buyer, sku).Error; err != nil {
			return err
		}
		return add(tx)
	}
	return s.briefly(ctx, func(db *gorm.DB) error {
		_, err := backoff.Retry(ctx, func() (struct{}, error) {
			err := database.Transaction(db, replace)
			if !database.IsDeadlock(err) {
				err = backoff.Permanent(err)
			}
			return struct{}{}, err
		}, backoff.WithBackOff(backoff.NewConstantBackOff(time.Millisecond)), backoff.WithMaxTries(10))
		return err
	})
}
