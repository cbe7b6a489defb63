package shop

import (
	"fmt"
)

// Code is the stable name of a reason to refuse.
type Code string

// The codes. docs/api.md says what a client does about each.
const (
	Invalid             Code = "invalid"
	Forbidden           Code = "forbidden"
	NotFound            Code = "not_found"
	SoldOut             Code = "sold_out"
	NotOnSale           Code = "not_on_sale"
	LimitExceeded       Code = "limit_exceeded"
	PriceChanged        Code = "price_changed"
	TokenInUse          Code = "token_in_use"
	TokenInvalid        Code = "token_invalid"
	TooManyTokens       Code = "too_many_tokens"
	AlreadyPaid         Code = "already_paid"
	OrderCancelled      Code = "order_cancelled"
	ReferenceUsed       Code = "reference_used"
	IdempotencyMismatch Code = "idempotency_mismatch"
	AmountMismatch      Code = "amount_mismatch"
	Internal            Code = "internal"
	Busy                Code = "busy"
	Unavailable         Code = "unavailable"
)

// SoldOutDetail is the detail of the commonest refusal.
const SoldOutDetail = "Too few units are left. Order fewer or later, with a new token."

// Refusal is an error that is fit to show to the caller.
type Refusal struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail"` // says what to do
	SKU    string `json:"sku,omitzero"`
	Field  string `json:"field,omitzero"`
	// PaidOrderNo is the order that a charge has already paid.
	PaidOrderNo string `json:"paid_order_no,omitzero"`
}

func (r *Refusal) Error() string { return string(r.Code) + ": " + r.Detail }

// InvalidField refuses a field, with what it must be.
func InvalidField(field, must string) *Refusal {
	return &Refusal{Code: Invalid, Field: field, Detail: fmt.Sprintf("%s must %s.", field, must)}
}

// UnknownSKU refuses a SKU that does not exist.
func UnknownSKU(sku string) *Refusal {
	return &Refusal{Code: NotFound, SKU: sku, Detail: "There is no such SKU. Check its spelling and case."}
}

// UnknownOrder refuses an order that does not exist, or is another buyer's.
func UnknownOrder() *Refusal {
	return &Refusal{Code: NotFound, Detail: "There is no such order. Check its number."}
}
