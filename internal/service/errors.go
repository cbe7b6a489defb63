package service

import (
	"errors"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/internal/stock"
	"lockstock/internal/token"
)

// RefusalOf returns what to tell a caller about any error of this package. It reveals nothing of the inside.
func RefusalOf(err error) *shop.Refusal {
	if refusal, ok := errors.AsType[*shop.Refusal](err); ok {
		return refusal
	}
	if errors.Is(err, batch.ErrBusy) || database.IsBlocked(err) || database.IsDeadlock(err) {
		return &shop.Refusal{Code: shop.Busy, Detail: "The shop is too busy. Send the same request again."}
	}
	if isOutage(err) {
		return &shop.Refusal{Code: shop.Unavailable, Detail: "A server that the shop needs is down. Send the same request again."}
	}
	return &shop.Refusal{Code: shop.Internal, Detail: "The shop has a fault, and this request may or may not have taken effect. Take no new token, and refund nothing. Report the request_id."}
}

// isOutage tells a server that is down from a bug or a damaged row, which would only fail again.
func isOutage(err error) bool {
	return database.IsOutage(err) || errors.Is(err, token.ErrUnavailable) || errors.Is(err, stock.ErrLockUnavailable) || errors.Is(err, shop.ErrClockSkew)
}
