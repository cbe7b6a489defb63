//go:build record

package stored_test

import (
	"encoding/json"
	"flag"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"

	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

var into = flag.String("into", "", "the new folder, such as testdata/v3")

// TestRecord adds a folder of today's data: scripts/test ./test/stored -tags record -run Record -into testdata/v3
func TestRecord(t *testing.T) {
	testenv.Must(t, os.Mkdir(*into, 0o755))
	write := func(name string, content []byte) {
		testenv.Must(t, os.WriteFile(filepath.Join(*into, name), content, 0o644))
	}

	write("sqlite.json", fill(t, open(t, "", filepath.Join(*into, "shop.db"))))

	dsn := apptest.NewDatabase(t)
	write("mysql.json", fill(t, open(t, dsn, "")))
	config, err := mysql.ParseDSN(dsn)
	testenv.Must(t, err)
	host, port, err := net.SplitHostPort(config.Addr)
	testenv.Must(t, err)
	dump, err := exec.Command("mariadb-dump", "--compact", "--hex-blob", "--default-character-set=utf8mb4",
		"-h"+host, "-P"+port, "-u"+config.User, "-p"+config.Passwd, config.DBName).Output()
	testenv.Must(t, err)
	write("mysql.sql", regexp.MustCompile(`(?m)^/\*.*\n`).ReplaceAll(dump, nil))
}

// fill leaves a row of every kind, and returns the exchanges that show them.
func fill(t *testing.T, i instance) []byte {
	alice, admin := i.Buyer("alice"), shop.Caller{Name: "admin", Role: shop.Admin}
	i.Stock("mug", 10)
	i.Stock("flash", 5, apptest.OpenFlash(`"per_buyer":2`, `"order_timeout":"15m"`))
	i.Admin().Do("PATCH", "/v1/skus/mug", `{"name":"搪瓷杯 \"☕\""}`).Want("200")
	submission := `{"token":"` + alice.Token() + `","items":[{"sku":"mug","quantity":2},{"sku":"flash","quantity":1}],` +
		`"expected_total":300,"receiver":{"name":"小明","mobile":"555-0100","address":"1 Example St"}}`
	paid := alice.Do("POST", "/v1/orders", submission).Want("201").Order()
	i.Pay(paid, "first").Want("200")
	i.Pay(paid, "second").Want("already_paid")
	alice.Do("POST", "/v1/orders/"+alice.Checkout(apptest.Units(1, "flash")).Order().No+"/cancel", "").Want("200")
	alice.Do("PUT", "/v1/cart/items/mug", `{"quantity":3}`).Want("200")
	alice.Do("PUT", "/v1/cart/items/flash", `{"quantity":1,"checked":false}`).Want("200")
	alice.Checkout().Want("201")
	fillWarehouse(i)
	lost := alice.Token()
	testenv.Must(t, i.Redis.FlushDB(t.Context()).Err()) // the embedded one
	alice.Do("POST", "/v1/orders", apptest.Submission(lost, apptest.Units(1, "mug"))).Want("token_invalid")
	// The deadlines pass at once, so that the data reads the same on any later day.
	testenv.Must(t, i.Database.DB.Exec("UPDATE {orders} SET expires_at_ms = created_at_ms WHERE status = 'pending'").Error)
	testenv.Must(t, i.Database.DB.Exec("UPDATE {outbox} SET due_at_ms = created_at_ms, body = JSON_REPLACE(body, '$.due_at', '2020-01-01T00:00:00Z')").Error)

	exchanges := []exchange{
		{Caller: shop.Caller{Name: "alice"}, Method: "POST", Path: "/v1/orders", Body: submission},
		{Caller: shop.Caller{Name: "alice"}, Method: "GET", Path: "/v1/cart"},
	}
	for _, path := range []string{
		"/v1/skus", "/v1/adjustments", "/v1/orders", "/v1/refused-payments", "/v1/transfers", "/v1/shipments", "/v1/returns", "/v1/receiver-changes",
	} {
		exchanges = append(exchanges, exchange{Caller: admin, Method: "GET", Path: path})
	}
	for n, e := range exchanges {
		exchanges[n].Answer = i.ask(e).Body
	}
	recorded, err := json.MarshalIndent(exchanges, "", "  ")
	testenv.Must(t, err)
	return append(recorded, '\n')
}

// fillWarehouse works on SKUs of its own, so that the others' counts are the same in every format.
func fillWarehouse(i instance) {
	bob, admin := i.Buyer("bob"), i.Admin()
	i.Stock("tea", 20, `"unpaid_limit":5`)
	i.Stock("tea-flash", 0, `"stock_sku":"tea"`)
	admin.Do("POST", "/v1/transfers", `{"id":"sale","from":"tea","to":"tea-flash","quantity":4}`).Want("201")
	bob.Checkout(apptest.Units(5, "tea-flash")).Want("sold_out")
	order := bob.Do("POST", "/v1/orders", `{"token":"`+bob.Token()+`","items":[{"sku":"tea","quantity":4}],`+
		`"metadata":{"note":"礼物"},"receiver":{"name":"Bob","mobile":"555-0101"}}`).Want("201").Order()
	path := "/v1/orders/" + order.No
	admin.Do("POST", path+"/extend", `{"until":"`+order.ExpiresAt.Add(time.Minute).UTC().Format(time.RFC3339)+`"}`).Want("200")
	bob.Do("PATCH", path, `{"receiver":{"name":"Bob","mobile":"555-0102"}}`).Want("200")
	i.Pay(order, "third").Want("200")
	admin.Do("POST", path+"/shipments", `{"id":"parcel","items":[{"sku":"tea","quantity":2}]}`).Want("201")
	admin.Do("POST", path+"/returns", `{"id":"back","kind":"restocked","items":[{"sku":"tea","quantity":1}]}`).Want("201")
	admin.Do("POST", "/v1/skus/tea/adjustments", `{"id":"count","counted":1}`).Want("201") // which leaves the shelf short
}
