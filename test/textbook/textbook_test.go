// Package textbook_test runs docs/examples/textbook on the real servers.
package textbook_test

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	amqp "github.com/rabbitmq/amqp091-go"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

const mugs, pens = 10, 100 // what the program stocks

// A shop is two copies of the program, on a database of their own.
type shop struct {
	t      *testing.T
	prefix string
	db     *sql.DB
	copies [2]apptest.Client
}

func open(t *testing.T, program string, timeout time.Duration) *shop {
	name, dsn := testenv.Name(), apptest.NewDatabase(t)
	db, err := sql.Open("mysql", dsn)
	testenv.Must(t, err)
	s := &shop{t: t, prefix: "textbook_" + name + "_", db: db}
	settings := []string{"LOCKSTOCK_MYSQL_DSN=" + dsn, "LOCKSTOCK_REDIS_URL=" + testenv.Redis(t), "LOCKSTOCK_AMQP_URL=" + testenv.RabbitMQ(t)}
	t.Cleanup(func() {
		testenv.Must(t, db.Close())
		s.deleteQueues("due", "delay_"+timeout.String())
	})
	for i := range s.copies {
		address := testenv.FreeAddress(t)
		cmd := exec.CommandContext(t.Context(), program, "-listen", address, "-shop", name, "-timeout", timeout.String())
		var output strings.Builder
		cmd.Env, cmd.Stderr = append(testenv.Environ(), settings...), &output
		testenv.Must(t, cmd.Start())
		t.Cleanup(func() {
			if _ = cmd.Wait(); t.Failed() { // it is killed as the test ends
				t.Log(&output)
			}
		})
		s.copies[i] = apptest.Client{Site: apptest.NewSite(t, "http://"+address, "")}
		testenv.Eventually(t, "the copy listens", func() bool {
			_, err := s.copies[i].Try(context.Background(), "GET", "/", "")
			return err == nil
		})
	}
	return s
}

func (s *shop) deleteQueues(names ...string) {
	connection, err := amqp.Dial(testenv.RabbitMQ(s.t))
	testenv.Must(s.t, err)
	defer connection.Close()
	channel, err := connection.Channel()
	testenv.Must(s.t, err)
	for _, name := range names {
		_, err := channel.QueueDelete(s.prefix+name, false, false, false)
		testenv.Must(s.t, err)
	}
}

func (s *shop) token() string { return string(s.copies[0].Do("POST", "/tokens", "").Want("201").Body) }

func (s *shop) submit(n int, token, items string) apptest.Answer {
	return s.copies[n%2].Do("POST", "/orders", fmt.Sprintf(`{"token":%q,"items":{%s}}`, token, items))
}

// number runs a query in which @ stands for the tables' prefix.
func (s *shop) number(query string, values ...any) (n int) {
	s.t.Helper()
	testenv.Must(s.t, s.db.QueryRow(strings.ReplaceAll(query, "@", s.prefix), values...).Scan(&n))
	return n
}

func (s *shop) wantStock(sku string, available, ordered int) {
	s.t.Helper()
	left := s.number("SELECT available FROM @skus WHERE id = ?", sku)
	held := s.number("SELECT COALESCE(SUM(quantity), 0) FROM @items i JOIN @orders o ON o.id = i.order_id WHERE sku = ? AND status <> 'cancelled'", sku)
	if left != available || held != ordered {
		s.t.Errorf("%s has %d available and %d in orders; want %d and %d", sku, left, held, available, ordered)
	}
}

// together sends requests at once, and counts the statuses, with the reason for each 409.
func together(requests int, send func(n int) apptest.Answer) map[string]int {
	answers := make([]apptest.Answer, requests)
	var sending sync.WaitGroup
	for n := range answers {
		sending.Go(func() { answers[n] = send(n) })
	}
	sending.Wait()
	tally := map[string]int{}
	for _, a := range answers {
		if a.Status == http.StatusConflict {
			tally[string(a.Body)]++
		} else {
			tally[a.Outcome()]++
		}
	}
	return tally
}

func TestTheTextbookFlow(t *testing.T) {
	testenv.MySQL(t)
	program := apptest.BuildExample(t, "textbook")

	t.Run("two copies race for the last units", func(t *testing.T) {
		const buyers = 16
		s := open(t, program, time.Hour)
		got := together(buyers, func(n int) apptest.Answer {
			for attempt := 1; ; attempt++ { // a buyer who waited too long for the lock starts again
				if a := s.submit(n, s.token(), `"pen":1,"mug":3`); a.Status != http.StatusServiceUnavailable || attempt == 5 {
					return a
				}
			}
		})
		if diff := cmp.Diff(map[string]int{"201": 3, "sold out": buyers - 3}, got); diff != "" {
			t.Errorf("answers (-want +got):\n%s", diff)
		}
		s.wantStock("mug", mugs-9, 9)
		s.wantStock("pen", pens-3, 3)

		s.submit(0, s.token(), `"mug":1,"pen":1000`).Want("409") // the mug is deducted first, and must come back
		for _, items := range []string{`"mug":-1`, `"mug":0`, ``} {
			s.submit(0, s.token(), items).Want("400")
		}
		s.wantStock("mug", mugs-9, 9)
		if others := s.number("SELECT COUNT(*) FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name NOT LIKE '@%'"); others > 0 {
			t.Errorf("%d tables lack the prefix, and could be a real shop's", others)
		}
	})

	t.Run("a double submit makes one order", func(t *testing.T) {
		s := open(t, program, time.Hour)
		token := s.token()
		got := together(8, func(n int) apptest.Answer { return s.submit(n, token, `"mug":1`) })
		if diff := cmp.Diff(map[string]int{"201": 1, "the token is spent or unknown": 7}, got); diff != "" {
			t.Errorf("answers (-want +got):\n%s", diff)
		}
		s.wantStock("mug", mugs-1, 1)
	})

	t.Run("an unpaid order is cancelled after the delay", func(t *testing.T) {
		const timeout = 2 * time.Second
		s := open(t, program, timeout)
		token, began := s.token(), time.Now()
		s.submit(1, token, `"mug":4,"pen":2`).Want("201")
		testenv.Eventually(t, "the order is cancelled", func() bool { return s.number("SELECT COUNT(*) FROM @orders WHERE status = 'cancelled'") == 1 })
		if waited := time.Since(began); waited < timeout {
			t.Errorf("it was cancelled early, after %v", waited)
		}
		s.wantStock("mug", mugs, 0)
		s.wantStock("pen", pens, 0)
	})
}

func TestTheTextbookStandsAloneAndNamesItsStepsAndLessons(t *testing.T) {
	source := apptest.ReadFile(t, "docs/examples/textbook/main.go")
	if strings.Contains(source, `"lockstock/`) {
		t.Error("it imports a package of the service")
	}
	if !regexp.MustCompile(`(?s)1\. Spend the token.*2\. Guard the stock.*3\. Deduct it.*4\. Store the order and its items.*5\. Schedule the cancel`).MatchString(source) {
		t.Error("it does not name the five steps in order")
	}
	header, _, _ := strings.Cut(source, "\npackage main")
	lessons := regexp.MustCompile(`\(([a-z]+(?:-[a-z]+)+)\)`).FindAllStringSubmatch(header, -1)
	if len(lessons) == 0 {
		t.Error("its header names no lesson")
	}
	for _, lesson := range lessons {
		if !strings.Contains(apptest.ReadFile(t, "docs/teaching.md"), "`"+lesson[1]+"`") {
			t.Errorf("its header names %s, which is no lesson", lesson[1])
		}
	}
}
