package shop

import (
	"errors"
	"fmt"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/stock"
	"lockstock/internal/token"
)

// Code is the stable name of a reason to refuse.
type Code string

// The codes. docs/api.md says what a client does about each.
const (
	Invalid             Code = "invalid"
	Unauthenticated     Code = "unauthenticated"
	Forbidden           Code = "forbidden"
	NotFound            Code = "not_found"
	MethodNotAllowed    Code = "method_not_allowed"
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
	TooLarge            Code = "too_large"
	IdempotencyMismatch Code = "idempotency_mismatch"
	AmountMismatch      Code = "amount_mismatch"
	Internal            Code = "internal"
	Busy                Code = "busy"
	Unavailable         Code = "unavailable"
)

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

// RefusalOf returns what to tell a caller about any error of this package. It reveals nothing of the inside.
func RefusalOf(err error) *Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal
	}
	if errors.Is(err, batch.ErrBusy) || database.IsBlocked(err) || database.IsDeadlock(err) {
		return &Refusal{Code: Busy, Detail: "The shop is too busy. Send the same request again."}
	}
	if isOutage(err) {
		return &Refusal{Code: Unavailable, Detail: "A server that the shop needs is down. Send the same request again."}
	}
	return &Refusal{Code: Internal, Detail: "The shop has a fault, and this request may or may not have taken effect. Take no new token, and refund nothing. Report the request_id."}
}

func isOutage(err error) bool {
	return database.IsOutage(err) || errors.Is(err, token.ErrUnavailable) || errors.Is(err, stock.ErrLockUnavailable) || errors.Is(err, ErrClockSkew)
}

// InvalidField refuses a field, with what it must be.
func InvalidField(field, must string) *Refusal {
	return &Refusal{Code: Invalid, Field: field, Detail: fmt.Sprintf("%s must %s.", field, must)}
}

func unknownSKU(sku string) *Refusal {
	return &Refusal{Code: NotFound, SKU: sku, Detail: "There is no such SKU. Check its spelling and case."}
}

func unknownOrder() *Refusal {
	return &Refusal{Code: NotFound, Detail: "There is no such order. Check its number."}
}
