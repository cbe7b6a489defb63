package apptest

import (
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/millis"
	"lockstock/test/support/testenv"
)

// The names in a shop's history. Each SKU has a price of 100, and a billion units to begin with.
const (
	HotSKU   = "history-hot"   // in 9 orders of 10
	FlashSKU = "history-flash" // in the rest: always open, 1 a buyer, each order by a [Fan] of its own
	RareSKU  = "history-rare"  // a second line in 1 order of 1,000
	Regular  = "regular"       // the buyer of 1 order in 10
	Casual   = "buyer-1"       // like all other buyers, has about 80 orders however long the history is

	// HistoryStep is the number of orders that are loaded at a time.
	HistoryStep = 10_000
)

// Fan is the buyer of order n, if n ends in 3.
func Fan(n int) string { return fmt.Sprint("fan-", n) }

// HistoryNo is the number of order n. The first is order 0.
func HistoryNo(n int) string { return fmt.Sprintf("%032d", n+1e9) }

// HistoryTime is when order n was placed: four at a time, each second from the start of 2020.
func HistoryTime(n int) millis.Time { return historyStartMs + millis.Time(n/4*1000) }

const historyStartMs = 1_577_836_800_000

// historySteps add the orders @first to @last, in SQL that both databases take. Of 97 orders, 1 is pending and not
// due for a week, 16 were cancelled and 80 were paid, under the reference "pay-" and their number.
func historySteps() []string {
	const digit = "(SELECT 0 AS d UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4 UNION SELECT 5 UNION SELECT 6 UNION SELECT 7 UNION SELECT 8 UNION SELECT 9)"
	const added = " FROM {orders} o {by_key} WHERE order_no BETWEEN @first AND @last"
	const n = "CAST(SUBSTR(order_no, 24) AS UNSIGNED)"
	const units = "(SELECT COALESCE(SUM(quantity), 0) FROM {orders} o {by_key} {then_join} {order_items} i {by_key} ON i.order_no = o.order_no " +
		"WHERE o.order_no BETWEEN @first AND @last AND +i.sku = {skus}.sku AND CONCAT(status, '') "
	return []string{
		`INSERT INTO {orders} (order_no, buyer, status, total, receiver_name, receiver_mobile, receiver_address, request_hash, created_at_ms, expires_at_ms, last_line)
		SELECT CONCAT('0000000000000000000000', 1000000000 + n),
			CASE n % 10 WHEN 3 THEN CONCAT('fan-', n) WHEN 5 THEN @regular ELSE CONCAT('buyer-', @from + n % 101) END,
			CASE WHEN n % 97 = 0 THEN 'pending' WHEN n % 97 <= 16 THEN 'cancelled' ELSE 'paid' END,
			CASE n % 1000 WHEN 7 THEN 200 ELSE 100 END, 'Rita Receiver', '555-0199', '1 High Street', n, @start + (n - n % 4) * 250,
			CASE n % 97 WHEN 0 THEN @due ELSE @start + n * 250 + 1800000 END, CASE n % 1000 WHEN 7 THEN 1 ELSE 0 END
		FROM (SELECT @from + a.d * 1000 + b.d * 100 + c.d * 10 + e.d AS n FROM ` + strings.Join([]string{digit + " a", digit + " b", digit + " c", digit + " e"}, ", ") + `) numbers ORDER BY n`,

		`INSERT INTO {order_items} (order_no, line, sku, name, price, quantity, window_ms, per_buyer, created_at_ms)
		SELECT order_no, 0, CASE WHEN order_no LIKE '%3' THEN @flash ELSE @hot END, 'Goods', 100, 1,
			CASE WHEN order_no LIKE '%3' THEN @start END, CASE WHEN order_no LIKE '%3' THEN 1 END, created_at_ms` + added,
		`INSERT INTO {order_items} (order_no, line, sku, name, price, quantity, created_at_ms)
		SELECT order_no, 1, @rare, 'Goods', 100, 1, created_at_ms` + added + " AND total = 200",

		`INSERT INTO {closings} (order_no, closed_at_ms, payment_reference, cancel_reason, reference_scope)
		SELECT order_no, created_at_ms + (1 + ` + n + ` % 61) * 1000, CASE status WHEN 'paid' THEN CONCAT('pay-', order_no) ELSE '' END,
			CASE status WHEN 'paid' THEN '' ELSE 'buyer' END, CASE status WHEN 'paid' THEN '' ELSE order_no END` + added + " AND status <> 'pending'",
		`INSERT INTO {refused_payments} (order_no, reference, amount, code, refused_at_ms)
		SELECT order_no, 'late', total, 'order_cancelled', expires_at_ms` + added + " AND " + n + " % 97 = 1",
		`INSERT INTO {allowances} (sku, window_ms, buyer, used)
		SELECT @flash, @start, buyer, CASE status WHEN 'cancelled' THEN 0 ELSE 1 END` + added + " AND order_no LIKE '%3'",

		"UPDATE {skus} SET version = version + 1, available = available - " + units + "<> 'cancelled'), reserved = reserved + " + units +
			"= 'pending'), sold = sold + " + units + "= 'paid') WHERE sku IN (@hot, @flash, @rare)",
	}
}

// GrowHistory loads orders by SQL, which is much quicker than placing them, until the history holds so many:
// a multiple of [HistoryStep]. The rows pass the audit. The shop's other orders are left alone.
func (i *Instance) GrowHistory(orders int) {
	i.tb.Helper()
	db := i.App.Database.DB
	var have int
	testenv.Must(i.tb, db.Raw("SELECT COUNT(*) FROM {orders} WHERE order_no <= ?", HistoryNo(orders)).Scan(&have).Error)
	if have == 0 {
		i.Stock(HotSKU, 1e9)
		i.Stock(RareSKU, 1e9)
		i.Stock(FlashSKU, 1e9, OpenFlash(`"per_buyer":1`))
	}
	for ; have < orders; have += HistoryStep {
		values := map[string]any{
			"from": have, "first": HistoryNo(have), "last": HistoryNo(have + HistoryStep - 1),
			"start": historyStartMs, "due": time.Now().Add(7 * 24 * time.Hour).UnixMilli(),
			"hot": HotSKU, "flash": FlashSKU, "rare": RareSKU, "regular": Regular,
		}
		testenv.Must(i.tb, database.Transaction(db, func(tx *gorm.DB) (err error) {
			for _, step := range historySteps() {
				if err = tx.Exec(step, values).Error; err != nil {
					break
				}
			}
			return err
		}))
	}
}
