package engine

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"

	"lockstock/internal/teach/words"
)

// Redis has a clock that stands still until [Redis.Expire] moves it.
type Redis struct {
	server  *miniredis.Miniredis
	timeout time.Duration
	epoch   time.Time

	seats   [Seats]*redisClient
	control *redisClient
	scripts scripts
	elapsed time.Duration
	refused atomic.Pointer[string] // a command that cannot be judged, even if a script sent it
	stuck   bool                   // a script has not ended, and holds the server's lock
}

// A Key is what Redis holds under a name.
type Key struct {
	Name  string        `json:"name"`
	Value string        `json:"value"`
	TTL   time.Duration `json:"-"` // 0 if it is no lease
}

// A RedisReply holds a string, a number, a list or nil, or else the error that the program is told.
type RedisReply struct {
	Value any
	Err   error
	Wrote bool // it may have changed a key
}

// OpenRedis starts one that listens nowhere.
func OpenRedis(timeout time.Duration) (*Redis, error) {
	r := &Redis{server: miniredis.NewMiniRedis(), timeout: timeout, epoch: time.Now()}
	conn, err := r.server.Dial() // starts it without a port
	if err != nil {
		return nil, err
	}
	r.server.Server().SetPreHook(r.refuse)
	r.control = newRedisClient(r.server.Server())
	return r, conn.Close()
}

// Close leaves a server that is stuck, since nothing can stop a script.
func (r *Redis) Close() {
	if !r.stuck {
		r.server.Close()
	}
}

// Reset empties it, and gives each seat a new connection.
func (r *Redis) Reset() {
	r.server.FlushAll()
	r.server.SetTime(r.epoch)
	r.server.Seed(1)
	r.scripts, r.elapsed = scripts{}, 0
	for seat := range r.seats {
		r.Reconnect(seat)
	}
}

// Reconnect forgets the seat's WATCH and MULTI.
func (r *Redis) Reconnect(seat int) { r.seats[seat] = newRedisClient(r.server.Server()) }

// Commands that block, that leave the one database, or that store what [Redis.Read] cannot see.
var unsupported = strings.Fields(`BLPOP BRPOP BRPOPLPUSH BLMOVE BLMPOP BZMPOP BZPOPMAX BZPOPMIN SUBSCRIBE PSUBSCRIBE
	SELECT SWAPDB MOVE COPY RESTORE HELLO AUTH QUIT
	HEXPIRE HEXPIREAT HPEXPIRE HPEXPIREAT HGETEX HSETEX PFADD PFMERGE XADD XREAD XREADGROUP XGROUP`)

func (r *Redis) refuse(peer *server.Peer, name string, _ ...string) (refused bool) {
	if refused = slices.Contains(unsupported, name); refused {
		r.refused.Store(&name)
		peer.WriteError("ERR not in the lab")
	}
	return refused
}

// Do runs a command. The error is for one that cannot be judged.
func (r *Redis) Do(ctx context.Context, seat int, command []string) (reply RedisReply, err error) {
	name := strings.ToUpper(command[0])
	command, answered := r.scripts.prepare(name, command)
	if answered != nil {
		return *answered, nil
	}
	if strings.HasPrefix(name, "EVAL") || name == "EXEC" {
		reply, err = r.doWithin(ctx, seat, command)
	} else {
		reply = r.seats[seat].do(command...)
	}
	if refused := r.refused.Swap(nil); refused != nil {
		return reply, words.FailAs(ErrUnsupported, "check.cause.unsupported-redis", words.With{"Command": *refused})
	}
	reply.Wrote = err == nil && !r.server.IsReadOnlyCommand(name) && name != "WATCH" && name != "MULTI" && reply.Value != server.Simple("QUEUED")
	return reply, err
}

func (r *Redis) doWithin(ctx context.Context, seat int, command []string) (RedisReply, error) {
	done, client := make(chan RedisReply, 1), r.seats[seat]
	go func() { done <- client.do(command...) }()
	limited, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	select {
	case reply := <-done:
		return reply, nil
	case <-limited.Done():
		r.stuck = true
		return RedisReply{}, endless(strings.ToUpper(command[0]), r.timeout)
	}
}

// Read returns every key, in the order of their names.
func (r *Redis) Read() (keys []Key) {
	for _, name := range r.server.Keys() {
		read := map[string][]string{
			"hash": {"HGETALL", name},
			"list": {"LRANGE", name, "0", "-1"},
			"set":  {"SMEMBERS", name},
			"zset": {"ZRANGE", name, "0", "-1", "WITHSCORES"},
		}[r.server.Type(name)]
		value, err := r.server.Get(name)
		if err != nil && read != nil {
			value = fmt.Sprintf("%q", r.control.do(read...).Value)
		}
		keys = append(keys, Key{name, value, r.server.TTL(name)})
	}
	return keys
}

// Expire moves the clock on.
func (r *Redis) Expire(passed time.Duration) {
	r.elapsed += passed
	r.server.SetTime(r.epoch.Add(r.elapsed))
	r.server.FastForward(passed)
}

// Expiries are the times after which one or more of the keys expire, the soonest first.
func Expiries(keys []Key) (times []time.Duration) {
	for _, key := range keys {
		if key.TTL > 0 {
			times = append(times, key.TTL)
		}
	}
	slices.Sort(times)
	return slices.Compact(times)
}

// Watches reports whether the seat may have a WATCH in force.
func (r *Redis) Watches(seat int) bool { return r.seats[seat].watches }

// Besides is what a command can depend on, besides the keys and the connections.
func (r *Redis) Besides() string { return r.elapsed.String() + r.scripts.String() }

// A redisClient is a connection with no socket.
type redisClient struct {
	server  *server.Server
	peer    *server.Peer
	replies *bufio.Reader
	watches bool
}

func newRedisClient(s *server.Server) *redisClient {
	var buffer bytes.Buffer
	return &redisClient{server: s, peer: server.NewPeer(bufio.NewWriter(&buffer)), replies: bufio.NewReader(&buffer)}
}

func (c *redisClient) do(command ...string) (reply RedisReply) {
	c.server.Dispatch(c.peer, command)
	c.peer.Flush()
	reply.Value, reply.Err = c.read()
	name := strings.ToUpper(command[0])
	c.watches = name == "WATCH" || c.watches && (name != "EXEC" || reply.Err != nil)
	return reply
}

// read differs from the library's in lists: an empty one is not nil, and an error in one does not hide the rest.
func (c *redisClient) read() (any, error) {
	if first, _ := c.replies.Peek(1); string(first) != "*" {
		return server.ParseReply(c.replies)
	}
	var length int
	header, _ := c.replies.ReadString('\n')
	if _, err := fmt.Sscanf(header, "*%d", &length); err != nil || length < 0 {
		return nil, err
	}
	list, errs := make([]any, length), make([]error, length)
	for i := range list {
		list[i], errs[i] = c.read()
	}
	return list, errors.Join(errs...)
}
