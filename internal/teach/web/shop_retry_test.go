package web_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"
)

const (
	placeOrder = "POST /v1/orders"
	takeToken  = "POST /v1/order-tokens"
)

func wantOneTokenAndOneRequest(t *testing.T, s *site) {
	t.Helper()
	sent := s.received(placeOrder)
	if tokens := len(s.received(takeToken)); tokens != 1 || len(sent) < 2 || len(slices.Compact(slices.Clone(sent))) != 1 {
		t.Errorf("the page took %d tokens and sent %q, want one token and one request repeated", tokens, sent)
	}
}

func TestAnOrderWhoseAnswerIsLostIsSentAgain(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		repair := s.inject(placeOrder, loseAnswer)
		b.click("#order")
		b.see("#outcome", "may or may not exist")
		b.see("#requests li:first-child", "No answer")
		b.wantToFitAPhone()
		b.click("[data-sku=tshirt] button")
		b.see("#outcome", "Your last order has no answer yet")

		repair()
		b.see("#order", "Send it again")
		b.click("#order")
		b.see("#outcome", "Ordered")
		b.see("#order", "Place order")
		wantOneTokenAndOneRequest(t, s)
		s.WantStock("mug", 99, 1, 0)

		b.addToCart("tshirt")
		b.click("#order")
		b.see("#orders", "Cotton T-shirt")
	})
}

func TestAPendingOrderOutlivesAReloadAndAChangeOfBuyer(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		repair := s.inject(placeOrder, loseAnswer)
		b.click("#order")
		b.see("#outcome", "The shop does not answer")
		b.reload()
		b.see("#outcome", "The shop does not answer")
		b.shopAs("bob")
		b.addToCart("tshirt")
		repair()
		b.shopAs("alice")
		b.see("#outcome", "Ordered")
		wantOneTokenAndOneRequest(t, s)
		s.WantStock("mug", 99, 1, 0)
		s.WantStock("tshirt", 50, 0, 0)
	})
}

func TestNoAnswerThatLeavesTheFateUnknownTakesANewToken(t *testing.T) {
	fromAProxy := func(status int) fault {
		return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { http.Error(w, "<h1>Proxy</h1>", status) }
	}
	cutShort := func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusCreated)
		fmt.Fprint(w, `{"order_no":`)
	}
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		repair := s.inject(placeOrder, dropRequest)
		b.click("#order")
		b.see("#requests li:first-child", "No answer")
		for shown, f := range map[string]fault{
			"500 internal":        refuseWith(http.StatusInternalServerError, "internal"),
			"503 busy":            refuseWith(http.StatusServiceUnavailable, "busy"),
			"409 token_in_use":    refuseWith(http.StatusConflict, "token_in_use"),
			"401 unauthenticated": refuseWith(http.StatusUnauthorized, "unauthenticated"),
			"502":                 fromAProxy(http.StatusBadGateway),
			"408":                 fromAProxy(http.StatusRequestTimeout),
			"No answer":           cutShort,
		} {
			s.inject(placeOrder, f)
			b.reload() // which sends it again at once
			b.see("#requests .badge", shown)
		}
		b.see("#order", "Send it again") // or one of this page's own retries could get the answer before the reload
		repair()
		b.reload()
		b.see("#outcome", "Ordered")
		wantOneTokenAndOneRequest(t, s)
	})
}

func TestAHungRequestIsShownAndStopsNothingElse(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		s.orderForAlice(1)
		repair := s.inject("POST /v1/orders/{no}/payment", hang)
		b.click(`#orders [data-key^=pay]`)
		b.see("#outcome", "Paying…")
		b.click("[data-sku=tshirt] button")
		b.see("#cart", "Cotton T-shirt")
		b.see("#requests", "No answer")
		repair()
		b.see("#orders [data-status=paid]", "Enamel mug")
	})
}

func TestEachActionSaysWhenItFails(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		s.orderForAlice(1)
		b.addToCart("mug")
		b.skipPauses()
		for _, c := range []struct{ route, control, message string }{
			{"PUT /v1/cart/items/{sku}", `#cart [data-key="+mug"]`, "Check “Enamel mug” in the cart"},
			{takeToken, "#order", "Not ordered"},
			{"DELETE /v1/cart/items/{sku}", `#cart [data-key="−mug"]`, "Check “Enamel mug” in the cart"},
			{"POST /v1/orders/{no}/payment", "#orders [data-key^=pay]", "may or may not have worked"},
			{"PUT /v1/cart/items/{sku}", "#cart input", "Check “Enamel mug” in the cart"},
			{"POST /v1/orders/{no}/cancel", "#orders [data-key^=cancel]", "may or may not have worked"},
		} {
			repair := s.inject(c.route, dropRequest)
			b.click(c.control)
			b.see("#outcome", c.message)
			b.see("#outcome", "The shop does not answer")
			repair()
		}
		b.wantCount("#cart :checked", 1)
		s.WantStock("mug", 99, 1, 0)

		repair := s.inject("GET /v1/", refuseWith(http.StatusServiceUnavailable, "unavailable"))
		for _, status := range []string{"#goods-status", "#cart-status", "#orders-status"} {
			b.see(status, "This may be out of date")
		}
		repair()
		b.until(`!document.querySelector(".stale")`)
	})
}

func TestAnOrderDoesNotGoAheadOfAChangeThatFailed(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		b.addToCart("tshirt")
		released := make(chan struct{})
		s.inject("PUT /v1/cart/items/{sku}", func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			holdUntil(released)(w, r, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				refuseWith(http.StatusBadRequest, "invalid")(w, r, nil)
			}))
		})
		b.click(`#cart [data-key="tick tshirt"]`)
		b.click("#order")
		close(released)
		b.see("#outcome", "Not changed")
		b.click(`#cart [data-key="−tshirt"]`)
		b.see("#outcome", "Removed")
		if tokens := len(s.received(takeToken)); tokens > 0 {
			t.Error("the page ordered the line that the buyer had tried to untick")
		}
	})
}

func TestThePageSignsInAgainWhenItMust(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		repair := s.inject("POST /demo/jwts", dropRequest)
		b.reload()
		b.see("#goods-status", "Not loaded")
		repair()
		b.see("#goods", "Enamel mug")

		// The JWTs that the page holds stop working, as if they had expired.
		var signedIn atomic.Bool
		s.inject("POST /demo/jwts", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			signedIn.Store(true)
			site.ServeHTTP(w, r)
		})
		s.inject("/v1/", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			if !signedIn.Load() {
				r.Header.Set("Authorization", "Bearer expired")
			}
			site.ServeHTTP(w, r)
		})
		b.addToCart("mug")
	})
}
