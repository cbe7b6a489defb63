// Package stored_test proves that what an earlier version stored opens, whole, in this one.
//
// Each folder of testdata is one schema's data, as SQLite and as a MySQL dump, with the answers that the
// version which stored it gave. A folder never changes once it is released. record_test.go adds one.
package stored_test

import (
	"database/sql"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"lockstock/internal/app"
	"lockstock/internal/audit"
	"lockstock/internal/config"
	"lockstock/internal/platform/database"
	"lockstock/internal/shop"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// An exchange is a request that changes nothing, and its answer.
type exchange struct {
	Caller       shop.Caller
	Method, Path string
	Body         string `json:",omitempty"`
	Answer       json.RawMessage
}

func TestStoredDataOpens(t *testing.T) {
	folders, err := filepath.Glob("testdata/*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no stored data: %v", err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder)+"/sqlite", func(t *testing.T) {
			wantWhole(t, open(t, "", copyOfSQLite(t, folder)), read(t, folder, "sqlite.json"))
		})
		t.Run(filepath.Base(folder)+"/mysql", func(t *testing.T) {
			dsn := apptest.NewDatabase(t)
			restore(t, dsn, string(read(t, folder, "mysql.sql")))
			wantWhole(t, open(t, dsn, ""), read(t, folder, "mysql.json"))
		})
	}
}

// These are the writes of format 1 that would be wrong now: they claim no token and no reference, and know of no shelf.
func TestAnInstanceOfFormat1ThatIsLeftRunningCannotWrite(t *testing.T) {
	dsn := apptest.NewDatabase(t)
	restore(t, dsn, string(read(t, "testdata/v1", "mysql.sql")))
	for _, i := range []instance{open(t, dsn, ""), open(t, "", copyOfSQLite(t, "testdata/v1"))} {
		for _, statement := range []string{
			`INSERT INTO orders (order_no, buyer, status, total, receiver_name, receiver_mobile, receiver_address, request_hash, created_at_ms, expires_at_ms)
			VALUES ('new', 'alice', 'pending', 0, '', '', '', 0, 0, 0)`,
			"INSERT INTO closings (order_no, closed_at_ms, payment_reference, cancel_reason) VALUES ('new', 0, 'charge', '')",
			"INSERT INTO adjustments (sku, id, delta, reason, created_by, created_at_ms) VALUES ('mug', 'new', 1, '', 'admin', 0)",
		} {
			if err := i.Database.DB.Exec(statement).Error; !database.IsRejected(err) {
				t.Errorf("%s gives %v", statement, err)
			}
		}
	}
}

// An export, say, must not upgrade a shop under its running instances.
func TestOnlyAnInstanceMigrates(t *testing.T) {
	options := app.Options{Settings: config.Defaults(), SQLitePath: copyOfSQLite(t, "testdata/v1")}
	_, _, importErr := app.OpenCatalogue(t.Context(), options, app.ReadWrite)
	_, auditErr := audit.Run(t.Context(), database.Options{SQLitePath: options.SQLitePath}, audit.DefaultGrace)
	for _, err := range []error{importErr, auditErr} {
		if err == nil || !strings.Contains(err.Error(), "has schema version 1,") {
			t.Errorf("got %v", err)
		}
	}
}

func copyOfSQLite(t *testing.T, folder string) (path string) {
	path = filepath.Join(t.TempDir(), "shop.db")
	testenv.Must(t, os.WriteFile(path, read(t, folder, "shop.db"), 0o600))
	return path
}

func TestOrdersThatShareAReferenceStillOpen(t *testing.T) {
	// Format 1 let one charge pay two orders. This pays the pending order under the paid one's reference.
	const payAgain = `INSERT INTO closings SELECT order_no, 4000000000000, 'first', '' FROM orders WHERE status = 'pending';
		UPDATE orders SET status = 'paid' WHERE status = 'pending';
		UPDATE skus SET sold = sold + reserved, reserved = 0;`
	check := func(t *testing.T, i instance) {
		paid := apptest.Decode[shop.Page[shop.Order]](i.Admin().Do("GET", "/v1/orders?payment_reference=first", "")).Items
		if len(paid) != 2 {
			t.Fatalf("got %+v", paid)
		}
		for _, order := range paid {
			i.Pay(order, "first").Want("200")
		}
		if first := i.Pay(i.Buyer("bob").Checkout(apptest.Units(1, "mug")).Order(), "first").Want("reference_used").PaidOrderNo; first != paid[1].No {
			t.Errorf("the refusal names %s, want the first order, %s", first, paid[1].No)
		}
	}
	t.Run("sqlite", func(t *testing.T) {
		path := copyOfSQLite(t, "testdata/v1")
		db, err := database.Open(t.Context(), database.Options{SQLitePath: path})
		testenv.Must(t, err)
		testenv.Must(t, errors.Join(db.DB.Exec(payAgain).Error, db.Close()))
		check(t, open(t, "", path))
	})
	t.Run("mysql", func(t *testing.T) {
		dsn := apptest.NewDatabase(t)
		restore(t, dsn, string(read(t, "testdata/v1", "mysql.sql"))+payAgain)
		check(t, open(t, dsn, ""))
	})
}

// MySQL cannot roll a change of schema back, so a crash can leave one done and not recorded.
func TestAMigrationThatWasCutShortRunsAgain(t *testing.T) {
	dsn := apptest.NewDatabase(t)
	restore(t, dsn, string(read(t, "testdata/v1", "mysql.sql")))
	testenv.Must(t, database.Migrate(t.Context(), database.Options{MySQLDSN: dsn}))
	restore(t, dsn, "DELETE FROM migrations WHERE version_id > 11")
	wantWhole(t, open(t, dsn, ""), read(t, "testdata/v1", "mysql.json"))
}

func read(t *testing.T, folder, name string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(folder, name))
	testenv.Must(t, err)
	return content
}

func restore(t *testing.T, dsn, dump string) {
	t.Helper()
	db, err := sql.Open("mysql", dsn+"?multiStatements=true")
	testenv.Must(t, err)
	_, err = db.Exec(dump)
	testenv.Must(t, errors.Join(err, db.Close()))
}

// An instance does no background work here, so that the data stays as it was stored.
type instance struct {
	*app.App
	apptest.Site
	database database.Options
}

func open(t *testing.T, dsn, sqlitePath string) instance {
	t.Helper()
	options := apptest.NewShop(t, config.Defaults()).Options
	options.MySQLDSN, options.SQLitePath, options.TablePrefix = dsn, sqlitePath, ""
	a, err := app.New(t.Context(), options)
	testenv.Must(t, err)
	server := httptest.NewServer(a.Handler)
	t.Cleanup(func() {
		server.Close()
		testenv.Must(t, a.Close())
	})
	return instance{a, apptest.NewSite(t, server.URL, options.JWTSecret), database.Options{MySQLDSN: dsn, SQLitePath: sqlitePath}}
}

func (i instance) ask(e exchange) apptest.Answer {
	return i.As(e.Caller.Name, e.Caller.Role).Do(e.Method, e.Path, e.Body).Want("200")
}

func wantWhole(t *testing.T, i instance, recorded []byte) {
	var exchanges []exchange
	testenv.Must(t, json.Unmarshal(recorded, &exchanges))
	var orders int64
	for _, e := range exchanges {
		var want map[string]any
		testenv.Must(t, json.Unmarshal(e.Answer, &want))
		if e.Method == http.MethodGet && e.Path == "/v1/orders" {
			orders = int64(len(want["items"].([]any)))
		}
		// A later version may add fields to an answer.
		added := cmp.FilterPath(func(path cmp.Path) bool {
			_, inObject := path.Last().(cmp.MapIndex)
			before, _ := path.Last().Values()
			return inObject && !before.IsValid()
		}, cmp.Ignore())
		if diff := cmp.Diff(want, apptest.Decode[map[string]any](i.ask(e)), added); diff != "" {
			t.Errorf("%s %s:\n%s", e.Method, e.Path, diff)
		}
	}

	i.Buyer("alice").Checkout(apptest.Units(2, "flash")).Want("limit_exceeded")
	i.WantStock("mug", 5, 3, 2)
	i.WantShelf("mug", 10, 0)
	testenv.Must(t, i.Relay(t.Context())) // the stored task cancels the pending order
	i.WantStock("mug", 8, 0, 2)
	if report, err := audit.Run(t.Context(), i.database, audit.DefaultGrace); err != nil || !report.OK || report.Orders != orders {
		t.Errorf("the audit gave %+v, %v", report, err)
	}

	// The changelog's step for the orders that left before there were shipments.
	for _, paid := range apptest.Decode[shop.Page[shop.Order]](i.Admin().Do("GET", "/v1/orders?sku=mug&status=paid&closed_before=2999-01-01T00:00:00Z", "")).Items {
		i.Admin().Do("POST", "/v1/orders/"+paid.No+"/shipments", `{"id":"before-upgrade"}`).Want("201")
	}
	i.WantShelf("mug", 8, 0)
}
