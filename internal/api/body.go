package api

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/fair"
	"lockstock/internal/service"
	"lockstock/internal/shop"
)

const (
	maxBodyBytes = 1 << 20
	// Only so many bodies above the usual size are in memory at once. The others wait a moment, unread.
	usualBodyBytes = 20 << 10
	maxLargeBodies = 16
	largeBodyWait  = 2 * time.Second
)

// readJSON decodes the body, whatever its Content-Type, or refuses the request and returns false.
func (a *API) readJSON[T any](c *gin.Context, value *T) bool {
	return a.readBody(c, func(body []byte) error { return decode(body, value) })
}

// noBody refuses a body that the route would ignore, such as lines in a cancel of the whole order.
func (a *API) noBody(c *gin.Context) {
	if c.Request.ContentLength == 0 {
		return
	}
	a.readBody(c, func(body []byte) error {
		if len(bytes.TrimSpace(body)) == 0 {
			return nil
		}
		var empty *struct{}
		err := decode(body, &empty)
		if err == nil && empty != nil {
			return nil
		}
		refusal := &shop.Refusal{Code: shop.Invalid, Detail: "This route takes no body. Send none, or {}."}
		if err != nil {
			refusal.Field = service.RefusalOf(err).Field
		}
		return refusal
	})
}

// readBody lends the body to use. If either fails, it refuses the request and returns false.
func (a *API) readBody(c *gin.Context, use func(body []byte) error) bool {
	err := a.lendBody(c, use)
	if err != nil {
		refuse(c, err)
	}
	return err == nil
}

// readAhead reads a body of the usual size before the request's turn, since the client decides how long that takes.
func readAhead(c *gin.Context) {
	if length := c.Request.ContentLength; length != 0 && length <= maxBodyBytes {
		e := exchangeOf(c)
		e.body, e.bodyErr = io.ReadAll(io.LimitReader(c.Request.Body, usualBodyBytes))
	}
}

func (a *API) lendBody(c *gin.Context, use func(body []byte) error) error {
	if c.Request.ContentLength > maxBodyBytes {
		return tooLarge()
	}
	e := exchangeOf(c)
	body, err := e.body, e.bodyErr
	if e.body = nil; err == nil && len(body) == usualBodyBytes {
		hasRoom := false
		e.turn.WaitForClient(func() {
			select {
			case a.largeBodies <- struct{}{}:
				hasRoom = true
				body, err = io.ReadAll(io.LimitReader(io.MultiReader(bytes.NewReader(body), c.Request.Body), maxBodyBytes+1))
			case <-time.After(largeBodyWait):
			}
		})
		if !hasRoom {
			return batch.ErrBusy
		}
		defer func() { <-a.largeBodies }()
	}
	switch {
	case len(body) > maxBodyBytes:
		return tooLarge()
	case err != nil:
		return &shop.Refusal{Code: shop.Invalid, Detail: "The body was cut short or came too slowly. Send it whole."}
	}
	fair.Weigh(c.Request.Context(), len(body)/bytesPerWeight) // its length need not have been declared
	return use(bytes.TrimPrefix(body, []byte("\uFEFF")))      // Windows editors start a file with it
}

func tooLarge() error {
	return &shop.Refusal{Code: TooLarge, Detail: "The body is over 1 MiB. Send a smaller one."}
}

var strict = json.RejectUnknownMembers(true)

// decode's error names the field at fault, and never quotes a value.
func decode[T any](body []byte, value *T) error {
	err := json.Unmarshal(body, value, strict)
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*shop.Refusal](err); ok {
		return refusal
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return shop.InvalidField(fieldAt(syntax.JSONPointer), "be given only once")
		}
		return &shop.Refusal{Code: shop.Invalid, Field: fieldAt(syntax.JSONPointer), Detail: fmt.Sprintf(
			"The body must be one JSON object, in UTF-8. It goes wrong or ends early at byte %d.", syntax.ByteOffset)}
	}
	meaning, ok := errors.AsType[*json.SemanticError](err)
	switch {
	case !ok || meaning.JSONPointer == "":
		return notAnObject()
	case errors.Is(err, json.ErrUnknownName):
		return shop.InvalidField(fieldAt(meaning.JSONPointer), "be left out: there is no such field")
	}
	return shop.InvalidField(fieldAt(meaning.JSONPointer), "be "+describe(meaning.GoType))
}

func notAnObject() error {
	return &shop.Refusal{Code: shop.Invalid, Detail: "The body must be one JSON object."}
}

const aTime = "an RFC 3339 time with an offset, such as 2030-01-01T12:00:00Z"

func describe(t reflect.Type) string {
	if t == reflect.TypeFor[time.Time]() {
		return aTime
	}
	switch t.Kind() {
	case reflect.Int64:
		return "a whole number within its limits, with no quotes, fraction or exponent"
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	default:
		return "an object"
	}
}

// fieldAt writes /items/0/sku as items[0].sku.
func fieldAt(pointer jsontext.Pointer) string {
	var field strings.Builder
	for step := range pointer.Tokens() {
		step = shorten(step)
		if _, err := strconv.Atoi(step); err == nil && field.Len() > 0 {
			field.WriteString("[" + step + "]")
		} else {
			field.WriteString("." + step)
		}
	}
	return shorten(strings.TrimPrefix(field.String(), "."))
}

// shorten bounds a name of the caller's own making, before it is quoted back or logged.
func shorten(name string) string {
	if len(name) <= 100 {
		return name
	}
	return fmt.Sprintf("%.100s", name)
}
