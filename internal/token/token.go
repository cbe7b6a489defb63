// Package token issues the idempotency tokens that become order numbers, and spends each at most once.
//
// Spending is a get-and-delete in one Lua script, and requests that arrive together share one call of it.
// When Redis restarts, fails over or is flushed, unspent tokens are lost and their buyers take new ones.
// A spent token never comes back, unless the attempt that spent it puts it back.
package token

import (
	"context"
	_ "embed" // for the scripts
	"errors"
	"math/rand/v2"
	"time"

	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/batch"
	"lockstock/internal/shop"
)

const (
	// Lifetime is how long an unspent token is good for.
	Lifetime = shop.TokenLife
	// MaxUnspent is how many tokens one buyer can hold.
	MaxUnspent = 1000
	// markerLife is how long a spent token counts as in use.
	markerLife = 5 * time.Second
	// timeout bounds the wait for a turn, and then the wait for Redis.
	timeout = 2 * time.Second
)

// The ways in which a token cannot be had.
var (
	ErrTooMany = errors.New("the buyer holds too many unspent tokens")
	ErrForeign = errors.New("the token was never this buyer's")
	ErrInUse   = errors.New("the token was spent moments ago")
	ErrGone    = errors.New("the token is spent, expired or lost")
)

// ErrUnavailable means that Redis is out of reach or out of order, so that the same call can work later.
var ErrUnavailable = errors.New("redis is unavailable")

var (
	//go:embed run.lua
	runLua string
	//go:embed issue.lua
	issueLua string
	//go:embed spend.lua
	spendLua string
	//go:embed put_back.lua
	putBackLua string

	issueScript   = redis.NewScript(runLua + issueLua)
	spendScript   = redis.NewScript(runLua + spendLua)
	putBackScript = redis.NewScript(runLua + putBackLua)
)

// Tokens are the tokens of one shop.
type Tokens struct {
	redis                    redis.UniversalClient
	prefix                   string
	issues, spends, putBacks *batch.Batcher[*Token]
}

// Token is one buyer's right to one order.
type Token struct {
	ID       string
	IssuedAt time.Time

	buyer   string
	attempt int64 // tells this spend's marker from a later one's
	answer  int64
}

// ExpiresAt is the moment from which the token cannot be spent.
func (t *Token) ExpiresAt() time.Time { return t.IssuedAt.Add(Lifetime) }

// New keeps tokens under the namespace. They share a hash tag, so that one script can reach many on a Cluster.
func New(client redis.UniversalClient, namespace string) *Tokens {
	gather := func(run func([]*Token) error) *batch.Batcher[*Token] {
		return batch.New(batch.Options[*Token]{
			Run: run, Workers: 1, MaxJobs: 512, MaxWaiting: 8192, Timeout: timeout, CrowdPause: 300 * time.Microsecond,
		})
	}
	ts := &Tokens{redis: client, prefix: namespace + ":{tokens}:"}
	ts.issues, ts.spends, ts.putBacks = gather(ts.issueAll), gather(ts.spendAll), gather(ts.putBackAll)
	return ts
}

// Issue returns a new token for the buyer.
func (ts *Tokens) Issue(buyer string) (*Token, error) {
	t := &Token{buyer: buyer}
	if err := ts.issues.Do(t); err != nil {
		return nil, err
	}
	if t.answer == 0 {
		return nil, ErrTooMany
	}
	return t, nil
}

// Spend takes the token. Of all who try, one succeeds.
func (ts *Tokens) Spend(buyer, id string) (*Token, error) {
	issuedAt, genuine := IssuedAt(id, buyer)
	if !genuine {
		return nil, ErrForeign
	}
	t := &Token{ID: id, IssuedAt: issuedAt, buyer: buyer}
	if err := ts.spends.Do(t); err != nil {
		return nil, err
	}
	return t, [...]error{ErrGone, nil, ErrInUse}[t.answer] // as spend.lua numbers them
}

// PutBack lets a token be spent again. Only an attempt that knows that it stored nothing may call it.
func (ts *Tokens) PutBack(spent *Token) error { return ts.putBacks.Do(spent) }

// Ping reports whether Redis would store a token.
func (ts *Tokens) Ping(ctx context.Context) error {
	probe := runLua + "return redis.call('SET', KEYS[1], run, 'PX', 1000)"
	return ts.redis.Eval(ctx, probe, []string{ts.prefix + "ping"}).Err()
}

func (ts *Tokens) issueAll(tokens []*Token) error {
	now := time.Now().Truncate(time.Millisecond)
	keys := make([]string, 0, len(tokens))
	args := append(make([]any, 0, len(tokens)+4), now.UnixMilli(), now.Add(Lifetime).UnixMilli(), Lifetime.Milliseconds(), MaxUnspent)
	for _, t := range tokens {
		t.ID, t.IssuedAt = mint(t.buyer, now), now
		keys, args = append(keys, ts.unspentKey(t)), append(args, t.ID)
	}
	return ts.run(issueScript, keys, args, tokens)
}

func (ts *Tokens) spendAll(tokens []*Token) error {
	attempt := rand.Int64()
	keys := make([]string, 0, 2*len(tokens))
	args := append(make([]any, 0, len(tokens)+3), time.Now().UnixMilli(), attempt, markerLife.Milliseconds())
	for _, t := range tokens {
		t.attempt = attempt
		keys, args = append(keys, ts.unspentKey(t), ts.markerKey(t)), append(args, t.ID)
	}
	return ts.run(spendScript, keys, args, tokens)
}

func (ts *Tokens) putBackAll(tokens []*Token) error {
	var keys []string
	args := []any{Lifetime.Milliseconds()}
	for _, t := range tokens {
		keys, args = append(keys, ts.unspentKey(t), ts.markerKey(t)), append(args, t.ID, t.attempt, t.ExpiresAt().UnixMilli())
	}
	return ts.run(putBackScript, keys, args, tokens)
}

func (ts *Tokens) unspentKey(t *Token) string { return ts.prefix + "unspent:" + t.buyer }
func (ts *Tokens) markerKey(t *Token) string  { return ts.prefix + "in-use:" + t.ID }

func (ts *Tokens) run(script *redis.Script, keys []string, args []any, tokens []*Token) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	answers, err := script.Run(ctx, ts.redis, keys, args...).Int64Slice()
	if err != nil {
		return classify(err)
	}
	for i, answer := range answers {
		tokens[i].answer = answer
	}
	return nil
}
