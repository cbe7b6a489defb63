package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"lockstock/internal/shop"
)

func (a *API) getCart(c *gin.Context) {
	cart, err := a.shop.Cart(callerOf(c))
	answer(c, http.StatusOK, cart, err)
}

func (a *API) putCartLine(c *gin.Context) {
	var pick shop.Pick
	if !readJSON(a, c, &pick) {
		return
	}
	if err := a.shop.PutCartLine(c.Request.Context(), callerOf(c), pathValue(c, "sku"), pick); err != nil {
		refuse(c, err)
		return
	}
	a.getCart(c)
}

func (a *API) deleteCartLine(c *gin.Context) {
	if err := a.shop.DeleteCartLine(c.Request.Context(), callerOf(c), pathValue(c, "sku")); err != nil {
		refuse(c, err)
		return
	}
	c.Status(http.StatusNoContent)
}
