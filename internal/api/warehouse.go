package api

import (
	"github.com/gin-gonic/gin"

	"lockstock/internal/shop"
)

func (a *API) adjust(c *gin.Context) {
	var change shop.Change
	if a.readJSON(c, &change) {
		adjustment, created, err := a.service.Adjust(c.Request.Context(), callerOf(c), pathValue(c, "sku"), change)
		answer(c, statusFor(created), adjustment, err)
	}
}

func (a *API) listAdjustments(c *gin.Context) {
	answerPage(c, parseQuery(c.Request.URL.RawQuery), func(paging shop.Paging) (shop.Page[shop.Adjustment], error) {
		return a.service.Adjustments(c.Request.Context(), callerOf(c), pathValue(c, "sku"), paging)
	})
}

func (a *API) listAllAdjustments(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	period := q.period("created")
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.Adjustment], error) {
		return a.service.AllAdjustments(c.Request.Context(), callerOf(c), period, paging)
	})
}

func (a *API) transfer(c *gin.Context) {
	var input shop.TransferInput
	if a.readJSON(c, &input) {
		transfer, created, err := a.service.Transfer(c.Request.Context(), callerOf(c), input)
		answer(c, statusFor(created), transfer, err)
	}
}

func (a *API) listTransfers(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	period := q.period("created")
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.Transfer], error) {
		return a.service.Transfers(c.Request.Context(), callerOf(c), period, paging)
	})
}

func (a *API) ship(c *gin.Context) {
	var input shop.ShipmentInput
	if a.readJSON(c, &input) {
		shipment, created, err := a.service.Ship(c.Request.Context(), callerOf(c), pathValue(c, "order_no"), input)
		answer(c, statusFor(created), shipment, err)
	}
}

func (a *API) takeBack(c *gin.Context) {
	var input shop.ReturnInput
	if a.readJSON(c, &input) {
		record, created, err := a.service.Return(c.Request.Context(), callerOf(c), pathValue(c, "order_no"), input)
		answer(c, statusFor(created), record, err)
	}
}

func (a *API) listAmendments(of shop.AmendmentType) gin.HandlerFunc {
	return func(c *gin.Context) {
		q := parseQuery(c.Request.URL.RawQuery)
		filter := shop.RecordFilter{OrderNo: q.text("order_no"), Period: q.period("created")}
		answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.Amendment], error) {
			return a.service.Amendments(c.Request.Context(), callerOf(c), of, filter, paging)
		})
	}
}
