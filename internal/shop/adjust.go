package shop

import (
	"cmp"
	"fmt"

	"lockstock/internal/platform/millis"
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

// AdjustmentKey identifies an adjustment: an ID is scoped to its SKU.
type AdjustmentKey struct{ SKU, ID string }

// Key identifies the adjustment.
func (a Adjustment) Key() AdjustmentKey { return AdjustmentKey{a.SKU, a.ID} }

// Check returns what is wrong with the adjustment itself.
func (a Adjustment) Check() error {
	err := cmp.Or(CheckID("sku", a.SKU), CheckID("id", a.ID),
		checkRange("delta", a.Delta, -MaxNumber, MaxNumber), checkOptionalText("reason", a.Reason, MaxNameChars))
	if err == nil && a.Delta == 0 {
		return InvalidField("delta", "be given, and not be 0")
	}
	return err
}

// Adjust is the command that applies an adjustment, once.
type Adjust struct {
	Wanted, Result Adjustment
	Created        bool // false for a repeat
}

// SKUs implements [Command].
func (a *Adjust) SKUs() []string { return []string{a.Wanted.SKU} }

// Reads implements [Command].
func (a *Adjust) Reads(r *ReadSet) { r.Adjustments = append(r.Adjustments, a.Wanted.Key()) }

// Decide implements [Command].
func (a *Adjust) Decide(w *UnitOfWork) error {
	sku, delta := w.SKUs[a.Wanted.SKU], a.Wanted.Delta
	if sku == nil {
		return UnknownSKU(a.Wanted.SKU)
	}
	earlier, repeated := w.Adjustments[a.Wanted.Key()]
	a.Result, a.Created, sku.exact = earlier, !repeated, true
	switch {
	case repeated && earlier.Change != a.Wanted.Change:
		return &Refusal{Code: IdempotencyMismatch, Field: "id", Detail: "This id was used for a different adjustment. Use a new id for a new one."}
	case repeated:
		return nil
	case sku.Available+delta < 0:
		return &Refusal{Code: SoldOut, SKU: sku.ID, Field: "delta", Detail: fmt.Sprintf("Only %d units are available. Take no more than that.", sku.Available)}
	case sku.Available+sku.Reserved+sku.Sold+delta > MaxNumber:
		return InvalidField("delta", fmt.Sprintf("leave the SKU with at most %d units in all", MaxNumber))
	}
	a.Result = a.Wanted
	a.Result.CreatedAt = w.Now
	sku.move(delta, 0, 0)
	w.Adjustments[a.Result.Key()] = a.Result
	w.Adjusted = append(w.Adjusted, a.Result)
	return nil
}
