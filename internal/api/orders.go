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
	token, err := a.shop.IssueToken(callerOf(c))
	if err != nil {
		refuse(c, err)
		return
	}
	answer(c, http.StatusCreated, issuedToken{token.ID, millis.Of(token.ExpiresAt())}, nil)
}

func (a *API) submit(c *gin.Context) {
	var submission shop.Submission
	if !readJSON(a, c, &submission) {
		return
	}
	if len(submission.Items) > 0 {
		exchangeOf(c).sku = submission.Items[0].SKU
	}
	order, created, err := a.shop.Submit(c.Request.Context(), callerOf(c), submission)
	answer(c, statusFor(created), order, err)
}

func (a *API) getOrder(c *gin.Context) {
	order, err := a.shop.Order(pathValue(c, "order_no"), ownerOf(c))
	answer(c, http.StatusOK, order, err)
}

func (a *API) cancel(c *gin.Context) {
	order, err := a.shop.Cancel(pathValue(c, "order_no"), ownerOf(c))
	answer(c, http.StatusOK, order, err)
}

func (a *API) pay(c *gin.Context) {
	var payment shop.Payment
	if readJSON(a, c, &payment) {
		order, err := a.shop.Pay(c.Request.Context(), pathValue(c, "order_no"), payment)
		answer(c, http.StatusOK, order, err)
	}
}

func (a *API) listOrders(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	filter := shop.OrderFilter{
		Status: shop.Status(q.text("status")), Buyer: q.text("buyer"), SKU: q.text("sku"), PaymentReference: q.text("payment_reference"),
		Placed: shop.Period{From: q.time("placed_from"), Before: q.time("placed_before")},
		Closed: shop.Period{From: q.time("closed_from"), Before: q.time("closed_before")},
	}
	if owner := ownerOf(c); owner != shop.Anyone {
		if filter.Buyer != "" && filter.Buyer != owner {
			refuse(c, &shop.Refusal{Code: shop.Forbidden, Field: "buyer", Detail: "Only an admin can list another buyer's orders. Leave buyer out."})
			return
		}
		filter.Buyer = owner
	}
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.Order], error) {
		return a.shop.Orders(c.Request.Context(), filter, paging)
	})
}

func (a *API) listRefusedPayments(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	orderNo := q.text("order_no")
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.RefusedPayment], error) {
		return a.shop.RefusedPayments(c.Request.Context(), orderNo, paging)
	})
}
