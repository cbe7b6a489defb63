//go:build linux

package faults

import (
	"bytes"
	endian "encoding/binary"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"lockstock/internal/platform/batch"
	"lockstock/test/support/testenv"
)

// relayOffset is how far above each port of a replicated engine its relay listens.
const relayOffset = 40

// A network relays every connection to the members of the replicated engines, their own to each other included.
// All run on loopback, so it tells the callers apart by which process owns the socket. That needs no privilege.
type network struct {
	t     *testing.T
	delay atomic.Int64 // each way, as a time.Duration

	// arrivals places new links in groups. Each look at the sockets is slow, and a queue of them would stall every caller.
	arrivals *batch.Batcher[*link]

	mu        sync.Mutex
	links     map[*link]bool
	partition *partition // nil while the network is whole
}

// A partition keeps two sets of processes from each other. Nothing is refused or lost: bytes wait until it heals.
type partition struct {
	minority, majority []int // process IDs
	healed             chan struct{}
}

// A link is one relayed connection.
type link struct {
	caller  socket
	port    int // the member's
	severed atomic.Pointer[partition]
}

// A socket is its two ports. A listener's remote one is 0.
type socket struct{ local, remote int }

// newNetwork relays a range of ports. The edits are by port.
func newNetwork(t *testing.T, first, last int, edits map[int]edit) *network {
	n := &network{t: t, links: map[*link]bool{}}
	n.arrivals = batch.New(batch.Options[*link]{Run: n.track, Workers: 1, MaxJobs: 1024, MaxWaiting: 8192, Timeout: time.Minute})
	for port := first; port <= last; port++ {
		listener, err := net.Listen("tcp", loopback(port+relayOffset))
		testenv.Must(t, err)
		t.Cleanup(func() { _ = listener.Close() })
		go func() {
			for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
				go n.relay(caller, port, edits[port])
			}
		}()
	}
	return n
}

func (n *network) relay(caller net.Conn, port int, e edit) {
	defer caller.Close()
	l := &link{caller: socket{caller.RemoteAddr().(*net.TCPAddr).Port, port + relayOffset}, port: port}
	defer n.forget(l)
	if n.arrivals.Do(l) != nil || l.awaitPassage() {
		return // an attempt to connect across a partition only times out
	}
	member, err := net.Dial("tcp", loopback(port))
	if err != nil {
		return
	}
	go n.carry(l, caller, member, e)
	n.carry(l, member, caller, e)
}

// An edit changes a message that tells a member's own port, so that the next connection comes through a relay too.
type edit func(message []byte)

// editEPMD is for the answers in which Erlang's name server tells a node's port, or its own.
func editEPMD(port int) edit {
	const portAnswer, found = 119, 0
	return func(message []byte) {
		if len(message) >= 4 && (message[0] == portAnswer && message[1] == found || endian.BigEndian.Uint32(message) == uint32(port)) {
			endian.BigEndian.PutUint16(message[2:], endian.BigEndian.Uint16(message[2:])+relayOffset)
		}
	}
}

// editElection is for the greeting in which a ZooKeeper server tells another where to call it back.
func editElection(electors ports) edit {
	return func(message []byte) {
		for member := range 3 {
			if at := bytes.Index(message, []byte(electors.address(member))); at >= 0 {
				copy(message[at:], (electors + relayOffset).address(member))
			}
		}
	}
}

func (n *network) carry(l *link, from, to net.Conn, e edit) {
	defer to.Close()
	buffer := make([]byte, 32<<10)
	for {
		size, err := from.Read(buffer)
		time.Sleep(time.Duration(n.delay.Load()))
		l.awaitPassage() // not even a close gets through
		if err != nil {
			return
		}
		if e != nil {
			e(buffer[:size])
		}
		if _, err := to.Write(buffer[:size]); err != nil {
			return
		}
	}
}

func (l *link) awaitPassage() (waited bool) {
	p := l.severed.Load()
	if p != nil {
		<-p.healed
	}
	return p != nil
}

func (n *network) track(arrivals *batch.Batch[*link]) error {
	links := arrivals.Jobs
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, l := range links {
		n.links[l] = true
	}
	if n.partition != nil {
		n.sever(links...)
	}
	return nil
}

func (n *network) forget(l *link) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.links, l)
}

// cut starts a partition.
func (n *network) cut(minority, majority []int) (heal func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	p := &partition{minority, majority, make(chan struct{})}
	n.partition = p
	n.sever(slices.Collect(maps.Keys(n.links))...)
	heal = sync.OnceFunc(func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.partition = nil
		for l := range n.links {
			l.severed.Store(nil)
		}
		close(p.healed)
	})
	n.t.Cleanup(heal)
	return heal
}

// sever stops those of the links that cross the partition.
func (n *network) sever(links ...*link) {
	sockets := socketsByInode(n.t)
	minority, majority := ownedBy(n.partition.minority, sockets), ownedBy(n.partition.majority, sockets)
	for _, l := range links {
		if member := (socket{l.port, 0}); minority[l.caller] && majority[member] || majority[l.caller] && minority[member] {
			l.severed.Store(n.partition)
		}
	}
}

// socketsByInode names each socket as the links in /proc/PID/fd do.
func socketsByInode(t *testing.T) map[string]socket {
	table, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		t.Error(err)
	}
	portOf := func(address string) int {
		_, hex, _ := strings.Cut(address, ":")
		port, _ := strconv.ParseInt(hex, 16, 32) // 0 in the table's heading
		return int(port)
	}
	sockets := map[string]socket{}
	for line := range strings.Lines(string(table)) {
		const local, remote, inode = 1, 2, 9
		fields := strings.Fields(line)
		sockets["socket:["+fields[inode]+"]"] = socket{portOf(fields[local]), portOf(fields[remote])}
	}
	return sockets
}

func ownedBy(pids []int, sockets map[string]socket) map[socket]bool {
	owned := map[socket]bool{}
	for _, pid := range pids {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is well formed
		for _, file := range files {
			target, _ := os.Readlink(file) // it may just have been closed
			if s, isTCP := sockets[target]; isTCP {
				owned[s] = true
			}
		}
	}
	return owned
}
