package api

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"lockstock/internal/platform/fair"
	"lockstock/internal/shop"
)

const requestIDHeader = "X-Request-Id"

// abandoned is the outcome of a request whose caller hung up. No server failed, and nobody sees it as a code.
const abandoned shop.Code = "abandoned"

// An exchange is what is learnt about one request on its way, for the metrics and the log.
type exchange struct {
	id      string
	caller  shop.Caller
	sku     string // the first that a submission names
	turn    fair.Ticket
	writer  turnWriter
	body    []byte // see readAhead
	bodyErr error
	refusal *shop.Refusal
	cause   error
}

// exchangeOf finds the exchange in the request's context, which any middleware passes on.
func exchangeOf(c *gin.Context) *exchange {
	return c.Request.Context().Value(exchangeKey{}).(*exchange)
}

type exchangeKey struct{}

func (a *API) observe(c *gin.Context) {
	began := time.Now()
	e := &exchange{id: requestID(c.GetHeader(requestIDHeader))}
	c.Request = c.Request.WithContext(context.WithValue(fair.NewContext(c.Request.Context(), &e.turn), exchangeKey{}, e))
	c.Header(requestIDHeader, e.id)
	defer func() {
		if problem := recover(); problem != nil {
			refuse(c, fmt.Errorf("panic: %v\n%s", problem, debug.Stack()))
		}
		e.turn.Leave()
		e.body = nil // a line that waits for the log holds the exchange
		a.record(c, e, time.Since(began))
	}()
	c.Next()
}

func (a *API) record(c *gin.Context, e *exchange, took time.Duration) {
	route, outcome := "other", "ok"
	if c.FullPath() != "" {
		route = c.Request.Method + " " + c.FullPath()
	}
	if e.refusal != nil {
		if errors.Is(e.cause, context.Canceled) && c.Request.Context().Err() != nil {
			e.refusal = &shop.Refusal{Code: abandoned}
		}
		outcome = string(e.refusal.Code)
		e.sku = shorten(cmp.Or(e.refusal.SKU, e.sku)) // before the line waits: a refused SKU can be a megabyte long
		a.refusals.add(refusalLine{time.Now(), route, e})
	} else if ctx := c.Request.Context(); a.options.Log.Enabled(ctx, slog.LevelDebug) {
		a.options.Log.DebugContext(ctx, "answered", "request_id", e.id, "route", route, "buyer", e.caller.Name, "status", c.Writer.Status(), "took", took)
	}
	a.options.Metrics.Requests.WithLabelValues(route, outcome).Inc()
	a.options.Metrics.RequestSeconds.WithLabelValues(route).Observe(took.Seconds())
}

// requestID keeps the caller's own ID if it is short and plain.
func requestID(given string) string {
	unprintable := func(r rune) bool { return r <= ' ' || r > '~' }
	if given == "" || len(given) > 64 || strings.ContainsFunc(given, unprintable) {
		return strconv.FormatUint(rand.Uint64(), 36)
	}
	return given
}
