package api

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"

	"lockstock/internal/metrics"
	"lockstock/internal/shop"
)

func TestAMiddlewareCanWrapTheWriter(t *testing.T) {
	a := New(Options{Metrics: metrics.New(), Log: slog.New(slog.DiscardHandler)})
	defer a.Close()
	wrap := func(c *gin.Context) { c.Writer = struct{ gin.ResponseWriter }{c.Writer} } // as one that compresses does
	a.GET("/wrapped", wrap, a.allow(shop.ReadCatalogue, light))
	request, answer := httptest.NewRequest(http.MethodGet, "/wrapped", nil), httptest.NewRecorder()
	request.Header.Set(requestIDHeader, "mine")
	if a.ServeHTTP(answer, request); answer.Code != http.StatusUnauthorized || !strings.Contains(answer.Body.String(), `"request_id":"mine"`) {
		t.Errorf("got %d %s", answer.Code, answer.Body)
	}
}
