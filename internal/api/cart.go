package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"lockstock/internal/shop"
)

func (a *API) getCart(c *gin.Context) {
	cart, err := a.service.Cart(c.Request.Context(), callerOf(c))
	answer(c, http.StatusOK, cart, err)
}

func (a *API) putCartLine(c *gin.Context) {
	var input shop.CartLineInput
	if !a.readJSON(c, &input) {
		return
	}
	if err := a.service.PutCartLine(c.Request.Context(), callerOf(c), pathValue(c, "sku"), input); err != nil {
		refuse(c, err)
		return
	}
	a.getCart(c)
}

func (a *API) deleteCartLine(c *gin.Context) {
	if err := a.service.DeleteCartLine(c.Request.Context(), callerOf(c), pathValue(c, "sku")); err != nil {
		refuse(c, err)
		return
	}
	c.Status(http.StatusNoContent)
}
