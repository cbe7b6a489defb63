package api

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"lockstock/internal/platform/millis"
	"lockstock/internal/shop"
)

type issuedToken struct {
	Token     string      `json:"token"`
	ExpiresAt millis.Time `json:"expires_at"`
}

func (a *API) issueToken(c *gin.Context) {
	token, err := a.service.IssueToken(c.Request.Context(), callerOf(c))
	if err != nil {
		refuse(c, err)
		return
	}
	answer(c, http.StatusCreated, issuedToken{token.ID, millis.Of(token.ExpiresAt())}, nil)
}

// placeOrder is POST /v1/orders. Its five steps begin in service/place_order.go.
func (a *API) placeOrder(c *gin.Context) {
	var submission shop.Submission
	if !a.readJSON(c, &submission) {
		return
	}
	if len(submission.Items) > 0 {
		exchangeOf(c).sku = submission.Items[0].SKU
	}
	order, created, err := a.service.PlaceOrder(c.Request.Context(), callerOf(c), submission)
	answer(c, statusFor(created), order, err)
}

func (a *API) getOrder(c *gin.Context) {
	order, err := a.service.Order(c.Request.Context(), callerOf(c), pathValue(c, "order_no"))
	answer(c, http.StatusOK, order, err)
}

func (a *API) cancel(c *gin.Context) {
	order, err := a.service.Cancel(c.Request.Context(), callerOf(c), pathValue(c, "order_no"))
	answer(c, http.StatusOK, order, err)
}

func (a *API) pay(c *gin.Context) {
	var payment shop.Payment
	if a.readJSON(c, &payment) {
		order, err := a.service.Pay(c.Request.Context(), callerOf(c), pathValue(c, "order_no"), payment)
		answer(c, http.StatusOK, order, err)
	}
}

func (a *API) extend(c *gin.Context) {
	var extension shop.Extension
	if a.readJSON(c, &extension) {
		order, err := a.service.Extend(c.Request.Context(), callerOf(c), pathValue(c, "order_no"), extension)
		answer(c, http.StatusOK, order, err)
	}
}

func (a *API) patchOrder(c *gin.Context) {
	var patch shop.OrderPatch
	if a.readJSON(c, &patch) {
		order, err := a.service.PatchOrder(c.Request.Context(), callerOf(c), pathValue(c, "order_no"), patch)
		answer(c, http.StatusOK, order, err)
	}
}

func (a *API) listOrders(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	filter := shop.OrderFilter{
		Status: shop.Status(q.text("status")), Buyer: q.text("buyer"), SKU: q.text("sku"), PaymentReference: q.text("payment_reference"),
		Placed: q.period("placed"), Closed: q.period("closed"),
	}
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.Order], error) {
		return a.service.Orders(c.Request.Context(), callerOf(c), filter, paging)
	})
}

func (a *API) listRefusedPayments(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	filter := shop.RecordFilter{OrderNo: q.text("order_no"), Period: q.period("refused")}
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.RefusedPayment], error) {
		return a.service.RefusedPayments(c.Request.Context(), callerOf(c), filter, paging)
	})
}

func (a *API) listRefusals(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	buyer := q.text("buyer")
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.Answer], error) {
		return a.service.Refusals(c.Request.Context(), callerOf(c), buyer, paging)
	})
}
