package api

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"

	"lockstock/internal/service"
	"lockstock/internal/shop"
)

// The codes that only HTTP has. The others are the shop's.
const (
	Unauthenticated  shop.Code = "unauthenticated"
	MethodNotAllowed shop.Code = "method_not_allowed"
	TooLarge         shop.Code = "too_large"
)

// statusOf is the one table from a refusal's code to its HTTP status.
var statusOf = map[shop.Code]int{
	shop.Invalid:             http.StatusBadRequest,
	Unauthenticated:          http.StatusUnauthorized,
	shop.Forbidden:           http.StatusForbidden,
	shop.NotFound:            http.StatusNotFound,
	MethodNotAllowed:         http.StatusMethodNotAllowed,
	shop.SoldOut:             http.StatusConflict,
	shop.NotOnSale:           http.StatusConflict,
	shop.LimitExceeded:       http.StatusConflict,
	shop.PriceChanged:        http.StatusConflict,
	shop.CartChanged:         http.StatusConflict,
	shop.StockChanged:        http.StatusConflict,
	shop.QuantityExceeded:    http.StatusConflict,
	shop.NotPaid:             http.StatusConflict,
	shop.AlreadyShipped:      http.StatusConflict,
	shop.TokenInUse:          http.StatusConflict,
	shop.AlreadyPaid:         http.StatusConflict,
	shop.OrderCancelled:      http.StatusConflict,
	shop.ReferenceUsed:       http.StatusConflict,
	shop.TokenInvalid:        http.StatusGone,
	TooLarge:                 http.StatusRequestEntityTooLarge,
	shop.IdempotencyMismatch: http.StatusUnprocessableEntity,
	shop.AmountMismatch:      http.StatusUnprocessableEntity,
	shop.TooManyTokens:       http.StatusTooManyRequests,
	shop.Internal:            http.StatusInternalServerError,
	shop.Busy:                http.StatusServiceUnavailable,
	shop.Unavailable:         http.StatusServiceUnavailable,
}

// A problem is a refusal as RFC 9457 has it.
type problem struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	shop.Refusal
	RequestID string `json:"request_id,omitzero"`
}

// answer sends the value, or the refusal if there is an error.
func answer[T any](c *gin.Context, status int, value T, err error) {
	if err != nil {
		refuse(c, err)
		return
	}
	send(c.Writer, status, "application/json", &value)
}

func refuse(c *gin.Context, err error) {
	e := exchangeOf(c)
	e.refusal, e.cause = service.RefusalOf(err), err
	WriteProblem(c.Writer, e.refusal, e.id)
	c.Abort()
}

// WriteProblem answers with a refusal, under the status and the headers of its code. The request's ID may be empty.
func WriteProblem(w http.ResponseWriter, refusal *shop.Refusal, requestID string) {
	switch refusal.Code {
	case shop.Busy, shop.Unavailable, shop.TokenInUse:
		w.Header().Set("Retry-After", "1")
	case Unauthenticated:
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	status := statusOf[refusal.Code]
	send(w, status, "application/problem+json", &problem{http.StatusText(status), status, *refusal, requestID})
}

// A refusal can quote a name from the URL, which need not be UTF-8.
var lenientText = jsontext.AllowInvalidUTF8(true)

func send[T any](w http.ResponseWriter, status int, contentType string, value *T) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	if json.MarshalWrite(w, value, lenientText) == nil { // it fails when the caller has gone
		_, _ = io.WriteString(w, "\n")
	}
}

func statusFor(created bool) int {
	if created {
		return http.StatusCreated
	}
	return http.StatusOK
}
