//go:build linux

package faults

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2/toxics"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A wire is the network between one instance and one server. It is a toxic of our own because toxiproxy's
// cannot aim at a COMMIT, and close a connection when its black hole ends, which tells both ends more than a network would.
type wire struct {
	delay atomic.Int64 // each way, as a time.Duration
	// A connection that sends into a black hole stays silent for good, as when a firewall has forgotten it.
	blackHole atomic.Bool
	// Nothing passes while stalled is locked, and nothing is lost.
	stalled sync.RWMutex
	// atCommit, when set, decides the fate of each COMMIT that would store an order for bread.
	atCommit atomic.Pointer[func() fate]

	ended context.Context
}

type fate int

const (
	passOn fate = iota
	cutBefore
	cutAfter
)

// A tap is one direction of a wire.
type tap struct{ wire *wire }

var registerTap = sync.OnceFunc(func() { toxics.Register("tap", new(tap)) })

// newWire takes a proxy that has no connections yet.
func newWire(t *testing.T, proxy *apptest.Proxy) *wire {
	registerTap()
	w := &wire{ended: t.Context()}
	for _, direction := range []string{"upstream", "downstream"} {
		toxic, err := proxy.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type":"tap","stream":%q}`, direction)))
		testenv.Must(t, err)
		toxic.Toxic.(*tap).wire = w
	}
	proxy.Down() // starting again orders those writes before any connection's reads
	proxy.Up()
	return w
}

// Pipe carries one direction of one connection.
func (t *tap) Pipe(stub *toxics.ToxicStub) {
	w, silent, ordersBread := t.wire, false, false
	for chunk := range stub.Input {
		if silent = silent || w.blackHole.Load(); silent || stub.Closed() {
			continue
		}
		time.Sleep(time.Until(chunk.Timestamp.Add(time.Duration(w.delay.Load()))))
		w.awaitFlow()

		verdict := passOn
		switch {
		case bytes.HasSuffix(chunk.Data, []byte("START TRANSACTION")):
			ordersBread = false
		case bytes.Contains(chunk.Data, []byte("order_items")) && bytes.Contains(chunk.Data, []byte("INSERT")) && bytes.Contains(chunk.Data, []byte(bread)):
			ordersBread = true
		}
		if decide := w.atCommit.Load(); decide != nil && ordersBread && bytes.HasSuffix(chunk.Data, []byte("COMMIT")) {
			verdict = (*decide)()
		}
		if verdict != cutBefore {
			stub.Output <- chunk
		}
		if verdict != passOn {
			stub.Close()
		}
	}
	if silent || w.blackHole.Load() {
		<-w.ended.Done() // not even the close gets through
	}
	stub.Close()
}

func (w *wire) awaitFlow() {
	w.stalled.RLock()
	defer w.stalled.RUnlock()
}

// stall holds all traffic back until release is called.
func (w *wire) stall() (release func()) {
	w.stalled.Lock()
	release = sync.OnceFunc(w.stalled.Unlock)
	context.AfterFunc(w.ended, release)
	return release
}
