package api

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/gin-gonic/gin"

	"lockstock/internal/shop"
)

func (a *API) getSKU(c *gin.Context) {
	sku, err := a.service.SKU(c.Request.Context(), callerOf(c), pathValue(c, "sku"))
	answer(c, http.StatusOK, callerOf(c).View(sku), err)
}

func (a *API) listSKUs(c *gin.Context) {
	q := parseQuery(c.Request.URL.RawQuery)
	filter := shop.SKUFilter{IDs: q.texts("sku"), OnSale: q.boolean("on_sale")}
	q.limit = max(q.limit, int64(len(filter.IDs))) // so that they come in one page
	answerPage(c, q, func(paging shop.Paging) (shop.Page[shop.SKUView], error) {
		page, err := a.service.SKUs(c.Request.Context(), callerOf(c), filter, paging)
		views := make([]shop.SKUView, len(page.Items))
		for i, sku := range page.Items {
			views[i] = callerOf(c).View(sku)
		}
		return shop.Page[shop.SKUView]{Items: views, NextCursor: page.NextCursor}, err
	})
}

func (a *API) putSKU(c *gin.Context) {
	var input shop.SKUInput
	if a.readJSON(c, &input) {
		sku, created, err := a.service.PutSKU(c.Request.Context(), callerOf(c), pathValue(c, "sku"), input)
		answer(c, statusFor(created), callerOf(c).View(sku), err)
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
	answer(c, http.StatusOK, callerOf(c).View(sku), err)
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
