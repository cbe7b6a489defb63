package web_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// Chromium logs every refusal, also one that the page asked for and shows.
const conflictOnTheConsole = `status of 409`

func TestShopByKeyboardFromCartToPayment(t *testing.T) {
	demo := apptest.Demo(t, t.TempDir())
	b := newBrowser(t, demo.URL)
	b.open("/shop")
	b.enter(`[data-sku=mug] button`)
	b.enter(`[data-sku=mug] button`)
	b.enter(`[data-sku=tshirt] button`)
	b.see("#total", "49.00")
	b.enter(`#cart [data-key="−tshirt"]`)
	b.see("#total", "24.00")
	b.enter("#order")
	b.see("#orders [data-status=pending]", "2 × Enamel mug")
	b.see("[data-sku=mug] dl .reserved", "2")
	demo.WantStock("mug", 98, 2, 0)
	b.wantToFitAPhone()

	b.enter(`#orders [data-key^=pay]`)
	b.see("#orders [data-status=paid]", "24.00")
	b.see("#requests li:first-child .curl", "/payment")
	demo.WantStock("mug", 98, 0, 2)
	if !b.focusIsOn("#orders") {
		t.Error("the focus was lost with the Pay button")
	}

	b.enter(`[data-sku=mug] button`)
	b.enter("#order")
	b.enter(`#orders [data-key^=cancel]`)
	b.see("#orders [data-status=cancelled]", "The buyer cancelled it")
	demo.WantStock("mug", 98, 0, 2)
}

func TestADoubleClickMakesOneOrder(t *testing.T) {
	demo := apptest.Demo(t, t.TempDir())
	b := newBrowser(t, demo.URL, conflictOnTheConsole)
	b.open("/shop")

	b.click(`[data-sku=mug] button`)
	b.see("#cart", "Enamel mug")
	b.do(chromedp.Click(chromedp.CSS("#order")), chromedp.DoubleClick(chromedp.CSS("#order")))
	b.see("#outcome", "2 requests, 1 order")
	demo.WantStock("mug", 99, 1, 0)

	b.click(`[data-sku=tshirt] button`)
	b.click("#order-twice")
	b.see("#orders", "Cotton T-shirt")
	b.see("#outcome", "2 requests, 1 order")
	demo.WantStock("tshirt", 49, 1, 0)
}

func TestTheCountdownRunsOutAndTheStockReturns(t *testing.T) {
	demo := apptest.Demo(t, t.TempDir(), "LOCKSTOCK_ORDER_TIMEOUT=1s")
	b := newBrowser(t, demo.URL)
	b.open("/shop")
	b.click(`[data-sku=mug] button`)
	b.click("#order")
	b.see("#orders [data-status=cancelled]", "The time ran out")
	b.see("[data-sku=mug] dl .available", "100")
	demo.WantStock("mug", 100, 0, 0)
}

func TestARefusalIsShown(t *testing.T) {
	demo := apptest.Demo(t, t.TempDir())
	b := newBrowser(t, demo.URL, conflictOnTheConsole)
	b.open("/shop")
	b.enter(`[data-sku=console] button`)
	b.enter(`[data-sku=console] button`)
	b.enter("#order")
	b.see("#outcome", "limit_exceeded")
	b.see("#requests li:first-child", "409 limit_exceeded")
}

func TestMarkupAndQuotesStayTextInThePageAndInCurl(t *testing.T) {
	sh := testenv.Program(t, "sh")
	testenv.Program(t, "curl")
	const sku, name = `a<b>'x' "y" $(echo z) /?#%+`, `<img src=x onerror="console.error(1)"> it's ` + "`so`"
	demo := apptest.Demo(t, t.TempDir())
	offer, err := json.Marshal(shop.Offer{Name: name, Price: new(int64(100))})
	testenv.Must(t, err)
	demo.Admin().Do("PUT", apptest.SKUPath(sku), string(offer)).Want("201")
	demo.Admin().Do("POST", apptest.SKUPath(sku)+"/adjustments", `{"id":"a","delta":5}`).Want("201")

	b := newBrowser(t, demo.URL)
	b.open("/shop")
	b.see("#goods li:first-child h3", name)
	b.see("#goods li:first-child code", sku)
	b.click("#goods li:first-child button")
	b.see("#cart", name)
	b.see("#requests li:first-child", "PUT /v1/cart/items/"+sku)
	addToCart := b.text("#requests li:first-child .curl")
	b.click("#order")
	b.see("#orders", name)
	b.wantCount("main img, main b", 0)
	b.wantToFitAPhone()

	// The order has emptied the cart, so only the pasted command can have filled it again.
	output, err := exec.CommandContext(t.Context(), sh, "-c", addToCart).Output()
	testenv.Must(t, err)
	var cart shop.Cart
	if err := json.Unmarshal(output, &cart); err != nil || len(cart.Items) != 1 || cart.Items[0].SKU != sku {
		t.Errorf("%s\nprinted %s (%v), want a cart with %s", addToCart, output, err, sku)
	}
	output, err = exec.CommandContext(t.Context(), sh, "-c", b.text("#requests li:first-child .curl")).Output()
	if err != nil || !strings.Contains(string(output), `"status":"pending"`) {
		t.Errorf("the order's command printed %s (%v), want the same order", output, err)
	}
	demo.WantStock(sku, 4, 1, 0)
}

func TestTheCatalogueHasPages(t *testing.T) {
	demo := apptest.Demo(t, t.TempDir())
	for i := range 12 {
		demo.Stock(fmt.Sprint("a", i), 0)
	}
	b := newBrowser(t, demo.URL)
	b.open("/shop")
	b.click("#paging [data-key=Next]")
	b.see("#goods", "Enamel mug")
	b.wantCount("#goods li", 4)
	b.click("#paging [data-key=Previous]")
	b.see("#goods", "a11")
}
