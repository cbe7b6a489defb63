package web_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// inTheShop runs a test on the Shop page, on each engine. These tests mostly wait for the page's timers, so they run side by side.
func inTheShop(t *testing.T, test func(*testing.T, *site, *browser)) {
	t.Helper()
	t.Parallel()
	onEachEngine(t, func(t *testing.T, s *site) {
		b := newBrowser(t, s.URL, failuresOnTheConsole)
		b.open("/shop")
		b.see("#cart", "Nothing yet")
		test(t, s, b)
		b.wantCount("#trouble *", 0)
	})
}

func (b *browser) addToCart(sku string) {
	b.t.Helper()
	b.click(fmt.Sprintf("[data-sku=%s] button", sku))
	b.see(fmt.Sprintf("[data-sku=%s]", sku), "in the cart")
	b.see("#outcome", "In the cart")
}

func (b *browser) shopAs(buyer string) {
	b.t.Helper()
	evaluate[bool](b, `((menu) => (menu.value = %q, menu.dispatchEvent(new Event("change"))))(document.querySelector("#buyer"))`, buyer)
}

// skipPauses shortens the page's pauses between attempts and between polls, until it is loaded again.
func (b *browser) skipPauses() {
	b.t.Helper()
	evaluate[bool](b, `((real) => Boolean(window.setTimeout = (work, ms) => real(work, ms / 10)))(setTimeout)`)
}

// orderForAlice orders one mug, so many times, without the page.
func (s *site) orderForAlice(times int) {
	for range times {
		s.Buyer("alice").Checkout(apptest.Units(1, "mug")).Want("201")
	}
}

func TestShopByKeyboardFromCartToPayment(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.enter(`[data-sku=mug] button`)
		b.enter(`[data-sku=mug] button`)
		b.enter(`[data-sku=tshirt] button`)
		b.see("#total", "49.00")
		b.enter(`#cart [data-key="−tshirt"]`)
		b.see("#total", "24.00")
		b.enter("#order")
		b.see("#orders [data-status=pending]", "2 × Enamel mug")
		b.see("[data-sku=mug] dl .reserved", "2")
		s.WantStock("mug", 98, 2, 0)
		b.wantToFitAPhone()

		b.enter(`#orders [data-key^=pay]`)
		b.see("#orders [data-status=paid]", "24.00")
		b.see("#requests li:first-child .curl", "/payment")
		s.WantStock("mug", 98, 0, 2)
		if !b.focusIsOn("#orders") {
			t.Error("the focus was lost with the Pay button")
		}

		b.enter(`[data-sku=mug] button`)
		b.enter("#order")
		b.enter(`#orders [data-key^=cancel]`)
		b.see("#orders [data-status=cancelled]", "The buyer cancelled it")
		s.WantStock("mug", 98, 0, 2)
	})
}

func TestAPaidOrderIsShippedAndReturnedOrCalledOff(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		s.orderForAlice(1)
		b.open("/shop")
		b.doubleClick(`#orders [data-key^=pay]`, func() { b.see(`#orders [data-key^=ship]:not([aria-disabled])`, "Ship") })
		b.wantToFitAPhone()
		s.WantShelf("mug", 100, 0)
		b.doubleClick(`#orders [data-key^=ship]`, func() { b.see(`#orders [data-key^=return]:not([aria-disabled])`, "Return") })
		b.see("#outcome", "left the warehouse")
		s.WantShelf("mug", 99, 0)
		b.enter(`#orders [data-key^=return]`)
		b.see("#orders [data-status=paid]", "have come back")
		b.see("[data-sku=mug] dl .available", "100")
		s.WantShelf("mug", 100, 0)

		s.Pay(s.Buyer("alice").Checkout(apptest.Units(3, "mug")).Order(), "charge").Want("200")
		b.open("/shop")
		b.enter(`#orders [data-key^=call-off]`)
		b.see("#outcome", "Returned")
		s.WantStock("mug", 100, 0, 0)
	})
}

func TestADoubleClickMakesOneOrder(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		b.doubleClick("#order", func() {})
		b.see("#outcome", "2 requests, 1 order")
		b.click("#order")
		b.see("#outcome", "3 requests, 1 order")
		s.WantStock("mug", 99, 1, 0)

		b.addToCart("tshirt")
		b.click("#order-twice")
		b.see("#orders", "Cotton T-shirt")
		b.see("#outcome", "2 requests, 1 order")
		s.WantStock("tshirt", 49, 1, 0)
	})
}

func TestTheCountdownRunsOutAndTheStockReturns(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		s.Admin().Do("PATCH", apptest.SKUPath("console"), `{"flash":{"order_timeout":"1s"}}`).Want("200")
		b.addToCart("console")
		b.click("#order")
		b.see("#orders [data-status=cancelled]", "The time ran out")
		b.see("#outcome", "The time ran out")
		b.see("[data-sku=console] dl .available", "2")
		s.WantStock("console", 2, 0, 0)
	})
}

func TestThreeBuyersSellOutTheFlashSale(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		s.Admin().Do("PATCH", apptest.SKUPath("console"), `{"flash":{"order_timeout":"1h"}}`).Want("200")
		b.shopAs("carol")
		b.addToCart("console")
		for _, buyer := range []string{"alice", "bob"} {
			b.shopAs(buyer)
			b.addToCart("console")
			b.click("#order")
			b.see("#outcome", "Ordered")
		}
		b.shopAs("carol")
		b.see("[data-sku=console]:has(button[aria-disabled])", "Sold out for now")
		b.see("#cart", "Game console")
		b.click("#order")
		b.see("#outcome", "Too few units of “Game console (flash sale)” are left")
	})
}

func TestRefusalsAreInTheBuyersWords(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		wantSaid := func(words string) {
			t.Helper()
			b.see("#outcome", words)
			if said := b.text("#outcome"); regexp.MustCompile(`token|SKU|Refund|refused it`).MatchString(said) {
				t.Errorf("the buyer is told: %s", said)
			}
		}
		b.addToCart("console")
		b.click(`#cart [data-key="+console"]`)
		b.click("#order")
		wantSaid("more of “Game console (flash sale)” than one buyer may")
		b.see("#requests li:first-child", "409 limit_exceeded")

		// A refusal is final for its token, so the next press must take another.
		s.Admin().Do("PATCH", apptest.SKUPath("console"), `{"on_sale":false}`).Want("200")
		b.click("#order")
		wantSaid("“Game console (flash sale)” is not on sale now")

		s.orderForAlice(1)
		for code, words := range map[string]string{"order_cancelled": "cancelled before the payment", "reference_used": "already paid another order"} {
			s.inject("POST /v1/orders/{no}/payment", refuseWith(http.StatusConflict, code))
			b.click("#orders [data-key^=pay]:not([aria-disabled])")
			wantSaid(words)
		}
	})
}

func TestWhatCannotBeBoughtSaysSo(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		s.Stock("gone", 0)
		s.Stock("paused", 1, `"on_sale":false`)
		s.Stock("early", 1, `"flash":{"starts_at":"2200-06-01T12:00:00Z","ends_at":"2201-01-01T00:00:00Z"}`)
		s.Stock("late", 1, `"flash":{"starts_at":"2020-01-01T00:00:00Z","ends_at":"2020-01-02T00:00:00Z"}`)
		for sku, label := range map[string]string{"gone": "Sold out", "paused": "Off sale", "early": "Opens Jun", "late": "Sale over"} {
			b.see(fmt.Sprintf("[data-sku=%s]:has(button[aria-disabled])", sku), label)
		}
		b.wantCount("#goods button:not([aria-disabled])", 4)
		b.wantToFitAPhone()
	})
}

func TestMarkupAndQuotesStayTextInThePageAndInCurl(t *testing.T) {
	sh := testenv.Program(t, "sh")
	testenv.Program(t, "curl")
	const sku, name = `a<b>'x' "y" $(echo z) /?#%+`, `<img src=x onerror="console.error(1)"> it's ` + "`so`"
	demo := apptest.Demo(t, t.TempDir())
	offer, err := json.Marshal(shop.SKUInput{Name: name, Price: new(int64(100))})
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

func TestEveryProductAndOrderCanBeReached(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		for i := range 12 {
			s.Stock(fmt.Sprint("a", i), 0)
		}
		s.orderForAlice(6)
		b.see("#goods", "a11") // the page polls, so it may have seen only some of them
		b.see("#orders-paging", "Older")
		b.click("#paging [data-key=Next]")
		b.see("#goods", "Enamel mug")
		b.wantCount("#goods li", 4)
		b.addToCart("tshirt")
		b.click("#paging [data-key=Previous]")
		b.see("#goods", "a11")

		repair := s.inject("GET /v1/orders", dropRequest)
		b.click("#orders-paging [data-key=Older]")
		b.see("#orders-paging", "Not loaded")
		repair()
		b.click("#orders li:only-child [data-key^=pay]")
		b.see("#orders li:only-child", "paid")
		b.click("#order")
		b.see("#orders li:first-child", "Cotton T-shirt")

		// A page that is empty need not be the last.
		cursor := apptest.Decode[struct {
			Next string `json:"next_cursor"`
		}](s.Buyer("alice").Do("GET", "/v1/orders?limit=6", "")).Next
		s.inject("GET /v1/orders", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			if r.URL.Query().Has("cursor") {
				site.ServeHTTP(w, r)
			} else {
				fmt.Fprintf(w, `{"items":[],"next_cursor":%q}`, cursor)
			}
		})
		b.see("#orders", "Nothing on this page")
		b.click("#orders-paging [data-key=Older]")
		b.see("#orders li:only-child", "paid")
	})
}
