//go:build unix

package program_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"golang.org/x/sync/errgroup"

	"lockstock/internal/platform/database"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestWhatTheDemoAcknowledgedSurvivesAKill(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my shop")
	demo := apptest.Demo(t, dir)
	demo.Stock("a", 100_000)
	acknowledged := make([][]string, 8)
	var count atomic.Int64
	var buyers errgroup.Group
	for i := range acknowledged {
		buyers.Go(func() error {
			for buyer := demo.Buyer(fmt.Sprint(i)); count.Load() < 100_000; count.Add(1) {
				answer, err := buyer.Try(t.Context(), "POST", "/v1/order-tokens", "")
				if err != nil {
					return err
				}
				body := apptest.Submission(apptest.Decode[struct{ Token string }](answer).Token, apptest.Units(1, "a"))
				if answer, err = buyer.Try(t.Context(), "POST", "/v1/orders", body); err != nil {
					return err
				}
				acknowledged[i] = append(acknowledged[i], answer.Want("201").Order().No)
			}
			return nil
		})
	}
	testenv.Eventually(t, "orders flow", func() bool { return count.Load() > 200 })
	demo.Kill()
	if buyers.Wait() == nil {
		t.Fatal("the kill met no order in flight")
	}

	again := apptest.Demo(t, dir)
	for _, no := range slices.Concat(acknowledged...) {
		again.Order(no)
	}
	again.WantStock("mug", 100, 0, 0) // the sample is loaded once
	if result := apptest.Run(t, nil, "audit", "--json", "--data", dir); result.Status != 0 || !strings.Contains(result.Stdout, `"ok":true`) {
		t.Errorf("got %+v", result)
	}
}

func TestTheDemosOwnFirstOrderAndCtrlC(t *testing.T) {
	testenv.Program(t, "curl")
	dir, configured := t.TempDir(), strings.Repeat("s", 32)
	demo := apptest.Demo(t, dir, "LOCKSTOCK_JWT_SECRET="+configured)
	_, paste, _ := strings.Cut(demo.Output(), "AUTH=")
	paste, _, _ = strings.Cut(paste, "\n\n")
	if output, err := exec.Command("sh", "-c", "AUTH="+paste).CombinedOutput(); err != nil || !strings.Contains(string(output), `"status":"pending"`) {
		t.Fatalf("%s gave %s, %v", paste, output, err)
	}

	// JWTs from the folder's secret and from the configured one are both good.
	for _, jwt := range []apptest.Result{
		apptest.Run(t, nil, "jwt", "--user", "alice", "--data", dir),
		apptest.Run(t, []string{"LOCKSTOCK_JWT_SECRET=" + configured}, "jwt", "--user", "alice"),
	} {
		apptest.Client{Site: demo.Site, Bearer: strings.TrimSpace(jwt.Stdout)}.Checkout(apptest.Units(1, "tshirt")).Want("201")
	}
	demo.Buyer("bob").Checkout(apptest.Units(1, "console")).Want("201")
	demo.Signal(os.Interrupt)
	if status := demo.Wait(); status != 0 || strings.Contains(demo.Output(), "\x1b") {
		t.Errorf("exit status %d: %q", status, demo.Output())
	}
}

func TestSIGTERMFinishesTheOrderInFlight(t *testing.T) {
	d := apptest.NewDeployment(t)
	p := d.Serve("LOCKSTOCK_LOG_LEVEL=debug")
	p.Stock("a", 1)
	p.Buyer("bob").Checkout(apptest.Units(2, "a")).Want("sold_out")
	alice := p.Buyer("alice")
	body := apptest.Submission(alice.Token(), apptest.Units(1, "a"))

	db, err := database.Open(t.Context(), database.Options{MySQLDSN: d.MySQLDSN})
	testenv.Must(t, err)
	defer func() { testenv.Must(t, db.Close()) }()
	obstacle := db.DB.Begin()
	testenv.Must(t, obstacle.Exec("UPDATE {skus} SET version = version + 1").Error)
	answered := make(chan apptest.Answer)
	go func() { answered <- alice.Do("POST", "/v1/orders", body) }()
	testenv.Eventually(t, "the order waits for the row", func() bool {
		var waiting int64
		testenv.Must(t, db.DB.Raw("SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND info LIKE 'SELECT *%skus%UPDATE'").Scan(&waiting).Error)
		return waiting > 0
	})
	p.Signal(syscall.SIGTERM)
	testenv.Eventually(t, "new requests are turned away", func() bool {
		_, err := apptest.NewSite(t, p.URL, p.Secret).Admin().Try(t.Context(), "GET", "/healthz", "")
		return err != nil
	})
	testenv.Must(t, obstacle.Rollback().Error)

	(<-answered).Want("201")
	if status := p.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
	for line := range strings.Lines(p.Output()) {
		private := []string{d.Secret, d.MySQLDSN, alice.Bearer, "Rita", "555-0199"}
		if !json.Valid([]byte(line)) || slices.ContainsFunc(private, func(text string) bool { return strings.Contains(line, text) }) {
			t.Errorf("a log line is not JSON, or holds something private: %s", line)
		}
	}
	if !strings.Contains(p.Output(), `"buyer":"bob","sku":"a","code":"sold_out"`) {
		t.Errorf("the refusal is not in the log: %s", p.Output())
	}

	d.MustBalance()
	testenv.Must(t, db.DB.Exec("UPDATE {skus} SET sold = 7").Error)
	if result := d.Run("audit"); result.Status != 1 || !strings.Contains(result.Stdout, `invariant 2 (the stock counts agree with the orders), "a": sold is 7`) {
		t.Errorf("the audit of a broken shop gave %+v", result)
	}
}
