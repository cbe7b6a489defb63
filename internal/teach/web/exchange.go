package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"lockstock/internal/shop"
)

const maxBodyBytes = 4 << 10

// A problem is a refusal in the form that the API uses.
type problem struct {
	Status int       `json:"status"`
	Code   shop.Code `json:"code"`
	Detail string    `json:"detail"`
}

func (p *problem) Error() string { return p.Detail }

func invalid(detail string) error   { return &problem{http.StatusBadRequest, shop.Invalid, detail} }
func forbidden(detail string) error { return &problem{http.StatusForbidden, shop.Forbidden, detail} }
func notFound(detail string) error  { return &problem{http.StatusNotFound, shop.NotFound, detail} }
func busy(detail string) error      { return &problem{http.StatusServiceUnavailable, shop.Busy, detail} }

// problemOf shows the text of any error, as the API never would: whoever reads it runs the demo, and can mend the cause.
func problemOf(err error) *problem {
	known, _ := errors.AsType[*problem](err)
	return cmp.Or(known, &problem{http.StatusServiceUnavailable, shop.Unavailable, err.Error()})
}

// endpoint makes a handler of a function from one JSON value to another.
func endpoint[Question, Answer any](ask func(context.Context, Question) (Answer, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var answer Answer
		question, err := readJSON[Question](w, r)
		if err == nil {
			answer, err = ask(r.Context(), question)
		}
		if err != nil {
			refuse(w, err)
			return
		}
		send(w, http.StatusOK, "application/json", answer)
	}
}

func readJSON[T any](w http.ResponseWriter, r *http.Request) (value T, err error) {
	if err := json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxBodyBytes), &value, json.RejectUnknownMembers(true)); err != nil {
		return value, invalid("The body is not what this endpoint takes: " + err.Error())
	}
	return value, nil
}

func refuse(w http.ResponseWriter, err error) {
	p := problemOf(err)
	send(w, p.Status, "application/problem+json", p)
}

func send[T any](w http.ResponseWriter, status int, contentType string, value T) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value) // it fails when the page has gone
}
