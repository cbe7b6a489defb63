package web_test

import (
	"testing"

	"github.com/chromedp/chromedp"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
)

func TestTheChosenBuyerOutlivesBackAndAReload(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		b.click("#order")
		b.see("#outcome", "Ordered")
		b.addToCart("notebook")
		b.shopAs("bob")
		b.addToCart("tshirt")
		wantBobAlone := func() {
			t.Helper()
			b.see("#cart", "Cotton T-shirt")
			b.see("#orders", "None yet")
			b.see("#buyer:has(:checked:nth-child(2))", "bob")
			b.wantCount("#cart li", 1)
			b.until(`!/mug"|items\/mug|order-tokens/.test([...document.querySelectorAll("#requests .curl")].map((e) => e.textContent))`)
		}
		wantBobAlone()

		b.follow(`nav [href="/race"]`)
		b.back()
		wantBobAlone()
		b.reload()
		wantBobAlone()

		b.click("#order")
		b.see("#outcome", "Ordered")
		if orders := apptest.Decode[shop.Page[shop.Order]](s.Buyer("bob").Do("GET", "/v1/orders", "")).Items; len(orders) != 1 || orders[0].Receiver.Name != "bob" {
			t.Errorf("bob's orders are %+v, want one", orders)
		}
	})
}

func TestALineCanBeUntickedAndStaysSo(t *testing.T) {
	inTheShop(t, func(_ *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		b.tabTo(`#cart [data-key="tick mug"]`)
		b.press(" ")
		b.see("#total", "0.00")
		b.see("#outcome", "not ticked")
		b.click("#order")
		b.see("#outcome", "Tick a line")

		b.addToCart("tshirt")
		b.click(`#cart [data-key="+mug"]`)
		b.click(`#cart [data-key="+mug"]`)
		b.see("#outcome", "3 × Enamel mug, not ticked")
		b.click(`#cart [data-key="−mug"]`)
		b.see("#outcome", "2 × Enamel mug, not ticked")
		b.wantCount("#cart :checked", 1)
		b.click("#order")
		b.see("#outcome", "Ordered")
		s.WantStock("mug", 100, 0, 0)
		s.WantStock("tshirt", 49, 1, 0)

		b.click("#cart li:only-child label span")
		b.see("#total", "24.00")
		b.wantCount("#cart :checked", 1)
	})
}

func TestTheSecondClickOfADoubleClickHitsNothingElse(t *testing.T) {
	inTheShop(t, func(t *testing.T, s *site, b *browser) {
		b.addToCart("mug")
		b.addToCart("notebook")
		b.doubleClick(`#cart [data-key="−mug"]`, func() { b.see("#outcome", "Removed") })
		b.doubleClick(`#cart [data-key="+notebook"]`, func() { b.see("#outcome", "× Dotted notebook") })
		b.see("#total", "24.00")

		// The paid order's card keeps its height, and a new order then moves another Pay under the pointer.
		s.orderForAlice(2)
		b.see("#orders li:nth-child(2)", "Pay")
		const top = `document.querySelector("#orders li:nth-child(2)").offsetTop`
		before := evaluate[int](b, top)
		b.doubleClick("#orders li:first-child [data-key^=pay]", func() {
			b.see("#orders li:first-child", "paid")
			if after := evaluate[int](b, top); after != before {
				t.Errorf("the next order moved from %d to %d", before, after)
			}
			s.orderForAlice(1)
			b.see("#orders li:nth-child(2)", "paid")
		})
		b.click("#orders li:nth-child(3) [data-key^=cancel]")
		b.see("#orders li:nth-child(3)", "cancelled")
		s.WantStock("mug", 98, 1, 1)
	})
}

func TestOnAPhoneAddShowsItsEffect(t *testing.T) {
	inTheShop(t, func(_ *testing.T, _ *site, b *browser) {
		b.do(chromedp.EmulateViewport(320, 568))
		b.addToCart("console")
		b.see("[data-sku=console]", "1 in the cart")
		b.wantInView("#outcome p")
		b.click("#outcome a")
		b.wantInView("#order")
		b.click("#outcome button")
		b.wantCount("#outcome *", 0)
	})
}
