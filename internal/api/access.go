package api

import (
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"lockstock/internal/auth"
	"lockstock/internal/shop"
)

// allow lets through the callers whose bearer is good and has one of the roles.
func (a *API) allow(roles ...auth.Role) gin.HandlerFunc {
	names := make([]string, len(roles))
	for i, role := range roles {
		if names[i] = "the role " + string(role); role == auth.Buyer {
			names[i] = "no role (a buyer's)"
		}
	}
	forbidden := &shop.Refusal{Code: shop.Forbidden, Detail: "This route needs a bearer with " + strings.Join(names, " or ") + "."}

	return func(c *gin.Context) {
		scheme, credentials, _ := strings.Cut(c.GetHeader("Authorization"), " ")
		if !strings.EqualFold(scheme, "Bearer") || credentials == "" {
			refuse(c, &shop.Refusal{Code: shop.Unauthenticated, Field: "Authorization", Detail: "Send the header Authorization: Bearer, with a JWT. `lockstock jwt` makes one."})
			return
		}
		caller, err := a.options.Bearers.Verify(strings.TrimSpace(credentials))
		if err != nil {
			refuse(c, &shop.Refusal{Code: shop.Unauthenticated, Field: "Authorization", Detail: "Get a new bearer. This one is refused: " + err.Error() + "."})
			return
		}
		exchangeOf(c).caller = caller
		if !slices.Contains(roles, caller.Role) {
			refuse(c, forbidden)
		}
	}
}

func callerOf(c *gin.Context) string { return exchangeOf(c).caller.Name }

// ownerOf says whose orders the caller may reach.
func ownerOf(c *gin.Context) string {
	if caller := exchangeOf(c).caller; caller.Role == auth.Buyer {
		return caller.Name
	}
	return shop.Anyone
}
