package api

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gin-contrib/cors"
	"github.com/gin-gonic/gin"
)

// allowOrigins lets the pages of these origins call /v1. Any other origin is answered as if none were listed:
// its browser finds no permission, and sends no JWT.
func allowOrigins(origins []string) gin.HandlerFunc {
	listed := func(origin string) bool {
		return slices.ContainsFunc(origins, func(allowed string) bool { return strings.EqualFold(allowed, origin) })
	}
	permit := cors.New(cors.Config{
		AllowOriginFunc: listed,
		AllowMethods:    []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
		AllowHeaders:    []string{"Authorization", "Content-Type", requestIDHeader},
		ExposeHeaders:   []string{"Retry-After", requestIDHeader},
		MaxAge:          2 * time.Hour,
	})
	return func(c *gin.Context) {
		if strings.HasPrefix(c.Request.URL.Path, "/v1/") && listed(c.GetHeader("Origin")) {
			permit(c)
		}
	}
}
