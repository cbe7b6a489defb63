package api

import (
	"strings"

	"github.com/gin-gonic/gin"

	"lockstock/internal/shop"
)

// authenticate notes who is calling, or why nobody is.
func (a *API) authenticate(c *gin.Context) error {
	scheme, credentials, _ := strings.Cut(c.GetHeader("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") || credentials == "" {
		return &shop.Refusal{Code: Unauthenticated, Field: "Authorization", Detail: "Send the header Authorization: Bearer, with a JWT. `lockstock jwt` makes one."}
	}
	caller, err := a.options.JWTs.Verify(strings.TrimSpace(credentials))
	if err != nil {
		return &shop.Refusal{Code: Unauthenticated, Field: "Authorization", Detail: "Get a new JWT. This one is refused: " + err.Error() + "."}
	}
	exchangeOf(c).caller = caller
	return nil
}

// allow lets through the callers whose JWT is good and who may do the action, each in their turn.
// The use case asks who may do it again; asking here spares reading the body of a request that would be refused.
func (a *API) allow(action shop.Action, work cost) gin.HandlerFunc {
	return func(c *gin.Context) {
		err := a.authenticate(c)
		if err == nil {
			err = callerOf(c).May(action)
		}
		if err != nil {
			a.delayRefusal(c)
		} else {
			readAhead(c)
			err = a.awaitTurn(c, work)
		}
		if err != nil {
			refuse(c, err)
		}
	}
}

func callerOf(c *gin.Context) shop.Caller { return exchangeOf(c).caller }
