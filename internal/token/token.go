// Package token issues the idempotency tokens that become order numbers, and spends them.
//
// Spending is a get-and-delete in one Lua script: of the requests that carry a token, it lets one through.
// That is a gate, and not the record. Redis can lose a token, or bring a spent one back from a snapshot,
// and the database still stores only one answer for it.
package token

import (
	"cmp"
	"context"
	_ "embed" // for the scripts
	"errors"
	"math"
	"time"

	"lockstock/internal/platform/batch"
	"lockstock/internal/shop"

	"github.com/redis/go-redis/v9"
)

const (
	// MaxUnspent is how many tokens one buyer can hold.
	MaxUnspent = 1000
	// markerLife is how long a spent token counts as in use.
	markerLife = 5 * time.Second
)

// The ways in which a token cannot be had.
var (
	ErrTooMany = errors.New("the buyer holds too many unspent tokens")
	ErrForeign = errors.New("the token was never this buyer's")
	ErrInUse   = errors.New("the token was spent moments ago")
	ErrGone    = errors.New("the token is spent, expired or lost")
)

var (
	//go:embed issue.lua
	issueLua string
	//go:embed spend.lua
	spendLua string
	//go:embed put_back.lua
	putBackLua string

	issueScript   = newScript(issueLua, 1, 5)
	spendScript   = newScript(spendLua, 2, 2)
	putBackScript = newScript(putBackLua, 2, 3)
)

// Tokens are the tokens of one shop.
type Tokens struct {
	redis    redis.UniversalClient
	prefix   string
	pipeline *batch.Batcher[*call]
}

// Token is one buyer's right to one order.
type Token struct {
	ID       string
	IssuedAt time.Time

	buyer string
}

// ExpiresAt is the moment from which the token cannot be spent.
func (t *Token) ExpiresAt() time.Time { return t.IssuedAt.Add(shop.TokenLife) }

// New keeps tokens under the namespace. They share a hash tag, so on a Cluster one node serves them all.
func New(client redis.UniversalClient, namespace string) *Tokens {
	return &Tokens{redis: client, prefix: namespace + ":{tokens}:", pipeline: newPipeline(client)}
}

// Issue returns a new token for the buyer.
func (ts *Tokens) Issue(buyer string) (*Token, error) {
	t := newToken(buyer)
	switch answer, err := ts.run(ts.issue(t, MaxUnspent)); {
	case err != nil:
		return nil, err
	case answer == "too many":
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
	switch answer, err := ts.run(ts.spend(t)); {
	case err != nil:
		return nil, err
	case answer == "in use":
		return nil, ErrInUse
	case answer == "gone" || !time.Now().Before(t.ExpiresAt()):
		return nil, ErrGone
	}
	return t, nil
}

// PutBack lets a token be spent again.
func (ts *Tokens) PutBack(spent *Token) error {
	_, err := ts.run(ts.putBack(spent))
	return err
}

// Ping takes a token of nobody's through every branch of every script.
func (ts *Tokens) Ping(ctx context.Context) error {
	t := newToken("")
	for _, c := range []*call{ts.issue(t, 0), ts.issue(t, math.MaxInt32), ts.spend(t), ts.putBack(t), ts.spend(t), ts.spend(t)} {
		if err := c.script.times[0].Run(ctx, ts.redis, c.keys, c.args...).Err(); err != nil {
			return err
		}
	}
	crowd := []*call{ts.spend(t), ts.spend(t)} // for the form that serves several
	err := send(ctx, ts.redis, crowd)
	return cmp.Or(err, crowd[0].err)
}

func newToken(buyer string) *Token {
	now := time.Now().Truncate(time.Millisecond)
	return &Token{ID: mint(buyer, now), IssuedAt: now, buyer: buyer}
}

func (ts *Tokens) issue(t *Token, most int) *call {
	return &call{script: issueScript, keys: []string{ts.unspentKey(t)},
		args: []any{t.IssuedAt.UnixMilli(), t.ExpiresAt().UnixMilli(), shop.TokenLife.Milliseconds(), most, t.ID}}
}

func (ts *Tokens) spend(t *Token) *call {
	return &call{script: spendScript, keys: []string{ts.unspentKey(t), ts.markerKey(t)}, args: []any{markerLife.Milliseconds(), t.ID}}
}

func (ts *Tokens) putBack(t *Token) *call {
	return &call{script: putBackScript, keys: []string{ts.unspentKey(t), ts.markerKey(t)},
		args: []any{t.ID, t.ExpiresAt().UnixMilli(), shop.TokenLife.Milliseconds()}}
}

func (ts *Tokens) unspentKey(t *Token) string { return ts.prefix + "held-by:" + t.buyer }
func (ts *Tokens) markerKey(t *Token) string  { return ts.prefix + "in-use:" + t.ID }
