package web

import (
	"context"
	"encoding/json/v2"
	"errors"
	"net/http"

	"lockstock/internal/api"
	"lockstock/internal/shop"
	"lockstock/internal/teach/words"
)

const maxBodyBytes = 4 << 10

// A refusal is one of the pages' own. Its type tells it from one that an actor met in a lesson or a race that failed.
type refusal struct {
	error
	code shop.Code
}

func (r refusal) Unwrap() error { return r.error }

func invalid(why error) error   { return refusal{why, shop.Invalid} }
func forbidden(why error) error { return refusal{why, shop.Forbidden} }
func notFound(why error) error  { return refusal{why, shop.NotFound} }
func busy(why error) error      { return refusal{why, shop.Busy} }

// refusalOf shows the text of any error, as the API never would: whoever reads it runs the demo, and can fix the cause.
func refusalOf(err error, language words.Language) *shop.Refusal {
	code := shop.Unavailable
	if own, ok := errors.AsType[refusal](err); ok {
		code, err = own.code, own
	}
	return &shop.Refusal{Code: code, Detail: language.Explain(err)}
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
			refuse(w, r, err)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, answer, languageOf(r).JSON()) // it fails when the page has gone
	}
}

func readJSON[T any](w http.ResponseWriter, r *http.Request) (value T, err error) {
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxBodyBytes), &value, json.RejectUnknownMembers(true)); err != nil {
		return value, invalid(words.Fail("page.bad-body", words.With{"Cause": err}))
	}
	return value, nil
}

func refuse(w http.ResponseWriter, r *http.Request, err error) {
	api.WriteProblem(w, refusalOf(err, languageOf(r)), "")
}
