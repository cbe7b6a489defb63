package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"lockstock/internal/config"
	"lockstock/test/support/apptest"
)

func TestTheAuditFindsEachCorruption(t *testing.T) {
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		settings.SweepInterval = 0
		s := apptest.NewShop(t, settings)
		one := s.Start()
		one.Stock("plain", 10)
		one.Stock("flash", 10, apptest.OpenFlash(`"per_buyer":2`))
		alice := one.Buyer("alice")
		order := func(sku string) string { return alice.Checkout(apptest.Units(1, sku)).Want("201").Order().No }
		pending, paid, cancelled := order("plain"), order("flash"), order("flash")
		one.Pay(one.Order(paid), "payment").Want("200")
		alice.Do("POST", "/v1/orders/"+cancelled+"/cancel", "").Want("200")
		order("flash")
		one.Admin().Do("PATCH", "/v1/skus/flash", `{"flash":{"per_buyer":1}}`).Want("200")
		if report := s.Audit(); !report.OK || report.SKUs != 2 || report.Orders != 4 {
			t.Fatalf("a healthy shop, with a limit lowered since, gave %+v", report)
		}

		// Each statement harms with a 1 in place of the #, and mends with a -1.
		for _, test := range []struct {
			invariant          int
			subject, statement string
		}{
			{1, "plain", "UPDATE {skus} SET available = available + # WHERE sku = 'plain'"},
			{1, "plain", "UPDATE {adjustments} SET delta = delta + # WHERE sku = 'plain'"},
			{2, "plain", "UPDATE {skus} SET available = available - #, reserved = reserved + # WHERE sku = 'plain'"},
			{2, "flash", "UPDATE {skus} SET available = available + #, sold = sold - # WHERE sku = 'flash'"},
			{3, pending, "UPDATE {orders} SET total = total + # WHERE order_no = '" + pending + "'"},
			{3, paid, "UPDATE {closings} SET cancel_reason = CASE # WHEN 1 THEN 'admin' ELSE '' END WHERE order_no = '" + paid + "'"},
			{3, paid, "UPDATE {answers} SET refusal = CASE # WHEN 1 THEN 'sold_out' ELSE '' END WHERE token = '" + paid + "'"},
			{5, "flash", "UPDATE {allowances} SET used = used - #"},
			{5, cancelled, "UPDATE {order_items} SET per_buyer = per_buyer - 2 * # WHERE order_no = '" + cancelled + "'"},
			{6, cancelled, "UPDATE {closings} SET cancel_reason = CASE # WHEN 1 THEN 'timeout' ELSE 'buyer' END WHERE order_no = '" + cancelled + "'"},
			{6, pending, "UPDATE {orders} SET expires_at_ms = expires_at_ms - 3600000 * # WHERE order_no = '" + pending + "'"},
		} {
			one.Exec(strings.ReplaceAll(test.statement, "#", "1"))
			report := s.Audit()
			if report.OK || len(report.Violations) != 1 || report.Violations[0].Invariant != test.invariant || report.Violations[0].Subject != test.subject {
				t.Errorf("after %s: got %+v, want invariant %d of %s", test.statement, report, test.invariant, test.subject)
			}
			one.Exec(strings.ReplaceAll(test.statement, "#", "(-1)"))
		}
		s.MustBalance()

		one.Exec("UPDATE {order_items} SET order_no = 'stray' WHERE order_no = ?", cancelled)
		var subjects []string
		for _, violation := range s.Audit().Violations {
			subjects = append(subjects, violation.Subject)
		}
		if !slices.Equal(subjects, []string{cancelled, "stray"}) {
			t.Errorf("an order with no lines, and a line with no order, gave %v", subjects)
		}
	})
}

func TestTheAuditPassesWhileOrdersFlow(t *testing.T) {
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		s := apptest.NewShop(t, settings)
		one := s.Start()
		one.Stock("a", 1000, apptest.OpenFlash(`"per_buyer":1`))
		flowing := make(chan struct{})
		go func() {
			defer close(flowing)
			apptest.Crowd(8, func(i int) (last apptest.Answer) {
				buyer := one.Buyer(fmt.Sprint(i))
				for range 15 {
					last = buyer.Retry("POST", "/v1/orders/"+buyer.Checkout(apptest.Units(1, "a")).Want("201").Order().No+"/cancel", "").Want("200")
				}
				return last
			})
		}()
		for {
			s.MustBalance()
			select {
			case <-flowing:
				return
			default:
			}
		}
	})
}
