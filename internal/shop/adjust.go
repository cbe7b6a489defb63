package shop

import (
	"cmp"
	"context"
	"fmt"

	"lockstock/internal/platform/millis"

	"gorm.io/gorm"
)

// Change is an admin's request to add units or take them away. Its ID makes it safe to send again.
type Change struct {
	ID     string `json:"id"`
	Delta  int64  `json:"delta"`
	Reason string `json:"reason,omitzero"`
}

// Adjustment is a change that was applied. Only adjustments bring units into the shop or take them out.
type Adjustment struct {
	Seq       int64  `json:"-" gorm:"->"`
	SKU       string `json:"sku"`
	Change    `gorm:"embedded"`
	CreatedBy string      `json:"created_by"`
	CreatedAt millis.Time `json:"created_at" gorm:"column:created_at_ms;autoCreateTime:false"`
}

// TableName tells GORM where an adjustment is stored.
func (Adjustment) TableName() string { return "{adjustments}" }

type adjustmentKey struct{ sku, id string }

func (a Adjustment) key() adjustmentKey { return adjustmentKey{a.SKU, a.ID} }

// Adjust applies a change to a SKU's available stock, once. The call that applied it returns created.
func (s *Shop) Adjust(admin, sku string, change Change) (adjustment Adjustment, created bool, err error) {
	err = cmp.Or(checkID("sku", sku), checkID("id", change.ID),
		checkRange("delta", change.Delta, -MaxNumber, MaxNumber), checkOptionalText("reason", change.Reason, maxNameChars))
	if err == nil && change.Delta == 0 {
		err = InvalidField("delta", "be given, and not be 0")
	}
	if err != nil {
		return Adjustment{}, false, err
	}
	a := &adjustStock{wanted: Adjustment{SKU: sku, Change: change, CreatedBy: admin}}
	err = s.write(a)
	return a.result, a.created, err
}

// adjustStock is the command that applies an adjustment.
type adjustStock struct {
	wanted, result Adjustment
	created        bool
}

func (a *adjustStock) skus() []string { return []string{a.wanted.SKU} }

func (a *adjustStock) ask(q *questions) { q.adjustments = append(q.adjustments, a.wanted.key()) }

func (a *adjustStock) decide(l *ledger) error {
	sku, delta := l.skus[a.wanted.SKU], a.wanted.Delta
	if sku == nil {
		return unknownSKU(a.wanted.SKU)
	}
	earlier, repeated := l.adjustments[a.wanted.key()]
	a.result, a.created, sku.exact = earlier, !repeated, true
	switch {
	case repeated && earlier.Change != a.wanted.Change:
		return &Refusal{Code: IdempotencyMismatch, Field: "id", Detail: "This id was used for a different adjustment. Use a new id for a new one."}
	case repeated:
		return nil
	case sku.Available+delta < 0:
		return &Refusal{Code: SoldOut, SKU: sku.ID, Field: "delta", Detail: fmt.Sprintf("Only %d units are available. Take no more than that.", sku.Available)}
	case sku.Available+sku.Reserved+sku.Sold+delta > MaxNumber:
		return InvalidField("delta", fmt.Sprintf("leave the SKU with at most %d units in all", MaxNumber))
	}
	a.result = a.wanted
	a.result.CreatedAt = l.now
	sku.move(delta, 0, 0)
	l.adjustments[a.result.key()] = a.result
	l.adjusted = append(l.adjusted, a.result)
	return nil
}

// Adjustments lists a SKU's adjustments, newest first.
func (s *Shop) Adjustments(ctx context.Context, sku string, paging Paging) (Page[Adjustment], error) {
	if _, err := s.SKU(sku); err != nil {
		return Page[Adjustment]{}, err
	}
	return list[Adjustment]{
		name: "adjustments",
		query: func(db *gorm.DB, after *position) *gorm.DB {
			db = from(db, "{adjustments} "+s.options.Database.UseIndex("adjustments_by_sku")).Where("sku = ?", sku).Order("seq DESC")
			if after != nil {
				db = db.Where("seq < ?", after.Number)
			}
			return db
		},
		positionOf: func(a Adjustment) position { return position{Number: a.Seq} },
	}.page(ctx, s, paging)
}
