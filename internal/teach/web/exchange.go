package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"lockstock/internal/api"
	"lockstock/internal/shop"
)

const maxBodyBytes = 4 << 10

// A refusal is one of the pages' own. Its type tells it from one that an actor met in a lesson or a race that failed.
type refusal struct{ shop.Refusal }

func invalid(detail string) error { return &refusal{shop.Refusal{Code: shop.Invalid, Detail: detail}} }
func forbidden(detail string) error {
	return &refusal{shop.Refusal{Code: shop.Forbidden, Detail: detail}}
}
func notFound(detail string) error {
	return &refusal{shop.Refusal{Code: shop.NotFound, Detail: detail}}
}
func busy(detail string) error { return &refusal{shop.Refusal{Code: shop.Busy, Detail: detail}} }

// refusalOf shows the text of any error, as the API never would: whoever reads it runs the demo, and can fix the cause.
func refusalOf(err error) *shop.Refusal {
	if own, ok := errors.AsType[*refusal](err); ok {
		return &own.Refusal
	}
	return &shop.Refusal{Code: shop.Unavailable, Detail: err.Error()}
}

// endpoint makes a handler of a function from one JSON value to another.
func endpoint[Request, Answer any](handle func(context.Context, Request) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer Answer
		request, err := readJSON[Request](w, r)
		if err == nil {
			answer, err = handle(r.Context(), request)
		}
		if err != nil {
			refuse(w, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, answer) // it fails when the page has gone
	}
}

func readJSON[T any](w http.ResponseWriter, r *http.Request) (value T, err error) {
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxBodyBytes), &value, json.RejectUnknownMembers(true)); err != nil {
		return value, invalid("The body is not what this endpoint takes: " + err.Error())
	}
	return value, nil
}

func refuse(w http.ResponseWriter, err error) { api.WriteProblem(w, refusalOf(err), "") }
