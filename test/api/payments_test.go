package api_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"lockstock/internal/config"
	"lockstock/test/support/apptest"
)

func paidOrderIn(a apptest.Answer) string {
	return apptest.Decode[struct {
		No string `json:"paid_order_no"`
	}](a).No
}

func TestAChargeThatPaidOneOrderIsNeverOwedARefundByAnother(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.Stock("mug", 10)
		place := func() string { return s.alice.Checkout(apptest.Units(1, "mug")).Order().No }
		pay := func(no, reference string, amount int) apptest.Answer {
			return s.psp.Do("POST", "/v1/orders/"+no+"/payment", fmt.Sprintf(`{"reference":%q,"amount":%d}`, reference, amount))
		}
		paid, pending, cancelled, paidOtherwise := place(), place(), place(), place()
		s.alice.Do("POST", "/v1/orders/"+cancelled+"/cancel", "").Want("200")
		pay(paidOtherwise, "other", 100).Want("200")
		pay(cancelled, "charge", 100).Want("order_cancelled")
		pay(paid, "charge", 100).Want("200")
		wantList(t, pages(s.admin, "/v1/refused-payments?limit=9", "paid_order_no", nil), paid)

		for _, refused := range []apptest.Answer{
			pay(pending, "charge", 100), pay(pending, "charge", 99), pay(cancelled, "charge", 100), pay(paidOtherwise, "charge", 100),
			pay("no-such-order", "charge", 100),
		} {
			if wantRefusal(t, refused, 409, "reference_used", "reference"); paidOrderIn(refused) != paid {
				t.Errorf("%s does not name %s", refused.Body, paid)
			}
		}
		pay(paid, "charge", 100).Want("200")
		pay(paid, "charge", 99).Want("amount_mismatch")
		pay("no-such-order", "unused", 100).Want("not_found")
		wantList(t, pages(s.admin, "/v1/refused-payments?limit=9", "order_no", nil), "no-such-order", paidOtherwise, pending, cancelled)
		wantList(t, pages(s.admin, "/v1/refused-payments?limit=9", "code", nil), "reference_used", "reference_used", "reference_used", "reference_used")
		pay(pending, "Charge", 100).Want("200")
		s.WantStock("mug", 7, 0, 3)
	})
}

func TestAReferenceCanBe255Characters(t *testing.T) {
	onEachEngine(t, func(t *testing.T, s *site) {
		s.Stock("mug", 2)
		first, second := s.alice.Checkout(apptest.Units(1, "mug")).Order(), s.alice.Checkout(apptest.Units(1, "mug")).Order()
		long := strings.Repeat("😀", 254)
		wantRefusal(t, s.Pay(first, long+"ab"), 400, "invalid", "reference")
		s.Pay(first, long+"a").Want("200")
		s.Pay(first, long+"c").Want("already_paid")
		s.Pay(second, long+"b").Want("200")
		wantList(t, pages(s.admin, "/v1/orders?limit=9&payment_reference="+url.QueryEscape(long+"a"), "order_no", nil), first.No)
	})
}

func TestOneChargeSentToManyOrdersAtOncePaysOne(t *testing.T) {
	t.Parallel()
	apptest.UnderEachStrategy(t, func(t *testing.T, settings config.Settings) {
		s := apptest.NewShop(t, settings)
		instances := []*apptest.Instance{s.Start(), s.Start()}
		const orders, rounds = 6, 4
		for i := range orders / 2 {
			instances[0].Stock(fmt.Sprint("sku-", i), 100)
		}
		for round := range rounds {
			placed := apptest.Crowd(orders, func(i int) apptest.Answer {
				return instances[0].Buyer("alice").Checkout(apptest.Units(1, fmt.Sprint("sku-", i%3)))
			})
			apptest.Crowd(orders, func(i int) apptest.Answer {
				return instances[i%2].Pay(placed[i].Order(), fmt.Sprint("charge-", round))
			}).Want(t, apptest.Tally{"200": 1, "reference_used": orders - 1})
		}
		s.MustBalance()
	})
}
