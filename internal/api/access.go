package api

import (
	"strings"

	"github.com/gin-gonic/gin"

	"lockstock/internal/shop"
)

// allow lets through the callers whose JWT is good and who may do the action. The use case asks again;
// asking here spares reading the body of a request that would be refused.
func (a *API) allow(action shop.Action) gin.HandlerFunc {
	return func(c *gin.Context) {
		scheme, credentials, _ := strings.Cut(c.GetHeader("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || credentials == "" {
			refuse(c, &shop.Refusal{Code: Unauthenticated, Field: "Authorization", Detail: "Send the header Authorization: Bearer, with a JWT. `lockstock jwt` makes one."})
			return
		}
		caller, err := a.options.Bearers.Verify(strings.TrimSpace(credentials))
		if err != nil {
			refuse(c, &shop.Refusal{Code: Unauthenticated, Field: "Authorization", Detail: "Get a new bearer. This one is refused: " + err.Error() + "."})
			return
		}
		exchangeOf(c).caller = caller
		if err := caller.May(action); err != nil {
			refuse(c, err)
		}
	}
}

func callerOf(c *gin.Context) shop.Caller { return exchangeOf(c).caller }
