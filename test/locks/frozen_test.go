//go:build unix

package locks

import (
	"bytes"
	"io"
	"net"
	"regexp"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/go-sql-driver/mysql"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestAnInstanceFrozenPastItsLeaseOversellsNothing(t *testing.T) {
	t.Parallel()
	for _, strategy := range backends() {
		// The statement goes through to MySQL, and its answer waits for the thaw.
		for moment, statement := range map[string]string{
			"after its read":  "AS now_ms FROM skus",
			"after its write": "SET available = available",
		} {
			t.Run(strategy+" "+moment, func(t *testing.T) {
				t.Parallel()
				testFreeze(t, strategy, statement)
			})
		}
	}
}

// lostLocks matches one or more, since a busy machine can cost the instance another.
var lostLocks = regexp.MustCompile(`(?m)^lockstock_locks_lost_total [1-9]`)

func testFreeze(t *testing.T, strategy, statement string) {
	shop := apptest.NewDeployment(t)
	shop.Settings = append(shop.Settings, "LOCKSTOCK_STRATEGY="+strategy, "LOCKSTOCK_LOCK_TTL="+lease.String())
	wire, dsn := newTripwire(t, shop.MySQLDSN, statement)
	sleeper, other := shop.Serve("LOCKSTOCK_MYSQL_DSN="+dsn), shop.Serve()
	other.Stock("tea", 3)

	frozen, answered := make(chan struct{}), make(chan apptest.Answer)
	wire.arm(func() {
		freeze(t, sleeper.Cmd.Process)
		close(frozen)
	})
	go func() { answered <- sleeper.Buyer("sleeper").Checkout(apptest.Units(2, "tea")) }()
	select {
	case <-frozen:
	case answer := <-answered:
		t.Fatalf("the order ended as %s without sending %q", answer.Outcome(), statement)
	}

	for range 3 {
		other.Buyer("other").Checkout(apptest.Units(1, "tea")).Want("201")
	}
	sleeper.Signal(syscall.SIGCONT)
	if outcome := (<-answered).Outcome(); outcome != "sold_out" && outcome != "token_invalid" {
		t.Errorf("the frozen order ended as %s, want a final refusal", outcome)
	}
	other.WantStock("tea", 0, 3, 0)
	testenv.Eventually(t, "the woken instance counts its lost lock", func() bool {
		return lostLocks.Match(sleeper.Admin().Do("GET", "/metrics", "").Body)
	})

	sleeper.Stock("coffee", 1)
	sleeper.Buyer("sleeper").Checkout(apptest.Units(1, "coffee")).Want("201")
	shop.MustBalance()
}

// A tripwire is a proxy to MySQL that, once armed, acts just before it passes a statement on.
type tripwire struct {
	statement []byte
	action    atomic.Pointer[func()]
}

func (w *tripwire) arm(action func()) { w.action.Store(&action) }

// Write sees what a client sends.
func (w *tripwire) Write(sent []byte) (int, error) {
	if bytes.Contains(sent, w.statement) {
		if action := w.action.Swap(nil); action != nil {
			(*action)()
		}
	}
	return len(sent), nil
}

func newTripwire(t *testing.T, dsn, statement string) (wire *tripwire, through string) {
	config, err := mysql.ParseDSN(dsn)
	testenv.Must(t, err)
	listener := testenv.Listen(t)

	wire, server := &tripwire{statement: []byte(statement)}, config.Addr
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go wire.relay(client, server)
		}
	}()
	config.Addr = listener.Addr().String()
	return wire, config.FormatDSN()
}

func (w *tripwire) relay(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, io.TeeReader(client, w))
	}()
	_, _ = io.Copy(client, server)
}
