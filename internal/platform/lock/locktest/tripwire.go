package locktest

import (
	"bytes"
	"sync"

	"github.com/Shopify/toxiproxy/v2/toxics"
)

// A tripwire is a toxic that passes everything on, but calls a function before the first chunk that has its text.
type tripwire struct{ Text string }

var (
	registerTripwire = sync.OnceFunc(func() { toxics.Register("tripwire", new(tripwire)) })

	// trips holds the functions by text, because toxiproxy makes its toxics from JSON.
	trips sync.Map
)

// Pipe carries one direction of one connection.
func (t *tripwire) Pipe(stub *toxics.ToxicStub) {
	for {
		select {
		case <-stub.Interrupt:
			return
		case chunk := <-stub.Input:
			if chunk == nil {
				stub.Close()
				return
			}
			if bytes.Contains(chunk.Data, []byte(t.Text)) {
				if trip, isSet := trips.LoadAndDelete(t.Text); isSet {
					trip.(func())()
				}
			}
			_ = stub.WriteOutput(chunk, 0) // it fails only when the connection has ended
		}
	}
}
