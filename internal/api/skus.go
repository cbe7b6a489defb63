package api

import (
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"lockstock/internal/shop"
)

func (a *API) getSKU(c *gin.Context) {
	sku, err := a.service.SKU(c.Request.Context(), callerOf(c), pathValue(c, "sku"))
	answer(c, http.StatusOK, sku, err)
}

func (a *API) listSKUs(c *gin.Context) {
	answerPage(c, parseQuery(c.Request.URL.RawQuery), func(paging shop.Paging) (shop.Page[shop.SKU], error) {
		return a.service.SKUs(c.Request.Context(), callerOf(c), paging)
	})
}

func (a *API) putSKU(c *gin.Context) {
	var input shop.SKUInput
	if readJSON(a, c, &input) {
		sku, created, err := a.service.PutSKU(c.Request.Context(), callerOf(c), pathValue(c, "sku"), input)
		answer(c, statusFor(created), sku, err)
	}
}

func (a *API) patchSKU(c *gin.Context) {
	var patch jsontext.Value
	if !a.readBody(c, func(body []byte) (err error) {
		patch, err = checkedPatch(body)
		return err
	}) {
		return
	}
	sku, err := a.service.PatchSKU(c.Request.Context(), callerOf(c), pathValue(c, "sku"), func(current shop.SKUInput) (revised shop.SKUInput, err error) {
		document, err := json.Marshal(current)
		if err == nil {
			document, err = jsonpatch.MergePatch(document, patch)
		}
		if err == nil {
			err = decode(document, &revised)
		}
		return revised, err
	})
	answer(c, http.StatusOK, sku, err)
}

// checkedPatch looks at a patch by itself, since merging would silently drop an unknown field that is null.
func checkedPatch(body []byte) (jsontext.Value, error) {
	var fields *shop.SKUInput
	if err := decode(body, &fields); err != nil {
		return nil, err
	}
	if fields == nil {
		return nil, notAnObject()
	}
	patch := jsontext.Value(body)
	err := patch.Compact()
	if len(patch) > usualBodyBytes { // it would be merged while the SKU is locked
		return nil, &shop.Refusal{Code: shop.Invalid, Detail: "This patch is far longer than a SKU's terms can be. A name has 200 characters at most."}
	}
	return patch.Clone(), err // the copy holds none of a large body's padding
}

func (a *API) adjust(c *gin.Context) {
	var change shop.Change
	if readJSON(a, c, &change) {
		adjustment, created, err := a.service.Adjust(c.Request.Context(), callerOf(c), pathValue(c, "sku"), change)
		answer(c, statusFor(created), adjustment, err)
	}
}

func (a *API) listAdjustments(c *gin.Context) {
	answerPage(c, parseQuery(c.Request.URL.RawQuery), func(paging shop.Paging) (shop.Page[shop.Adjustment], error) {
		return a.service.Adjustments(c.Request.Context(), callerOf(c), pathValue(c, "sku"), paging)
	})
}
