package token

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/rediserr"
)

// timeout bounds the wait for a turn, and then the wait for Redis.
const timeout = 2 * time.Second

// ErrUnavailable means that Redis is out of reach or out of order, so that the same call can work later.
var ErrUnavailable = errors.New("redis is unavailable")

// A call is a script for one token.
type call struct {
	script *script
	keys   []string
	args   []any

	answer string
	err    error
}

// The answers of the scripts.
var answers = []string{"issued", "too many", "spent", "in use", "gone", "put back"}

// newPipeline sends the calls that arrive together in one round trip.
func newPipeline(client redis.UniversalClient) *batch.Batcher[*call] {
	return batch.New(batch.Options[*call]{
		Run: func(calls *batch.Batch[*call]) error {
			ctx, cancel := context.WithTimeout(context.Background(), timeout)
			defer cancel()
			return send(ctx, client, calls.Jobs)
		},
		Workers: 1, MaxJobs: 512, MaxWaiting: 16384, Timeout: timeout, CrowdPause: 300 * time.Microsecond,
	})
}

// A run is one EVALSHA, for one call or several of the same script.
type run struct {
	calls  []*call
	script *redis.Script
	keys   []string
	args   []any
	result *redis.Cmd
}

func runsOf(calls []*call) (runs []*run) {
	byScript := map[*script][]*call{}
	for _, c := range calls {
		byScript[c.script] = append(byScript[c.script], c)
	}
	for script, calls := range byScript {
		for len(calls) > 0 {
			n := min(bits.Len(uint(len(calls)))-1, maxDoublings)
			r := &run{calls: calls[:1<<n], script: script.times[n]}
			for _, c := range r.calls {
				r.keys, r.args = append(r.keys, c.keys...), append(r.args, c.args...)
			}
			runs, calls = append(runs, r), calls[1<<n:]
		}
	}
	return runs
}

func send(ctx context.Context, client redis.UniversalClient, calls []*call) error {
	runs := runsOf(calls)
	if len(runs) > 1 {
		pipe := client.Pipeline()
		for _, r := range runs {
			r.result = r.script.EvalSha(ctx, pipe, r.keys, r.args...)
		}
		if _, err := pipe.Exec(ctx); err != nil && !rediserr.IsAnswer(err) {
			return classify(err)
		}
	}
	for _, r := range runs {
		if r.result == nil || redis.HasErrorPrefix(r.result.Err(), "NOSCRIPT") {
			r.result = r.script.Run(ctx, client, r.keys, r.args...) // which also loads the script
		}
		r.deliver(ctx, client)
	}
	return nil
}

func (r *run) deliver(ctx context.Context, client redis.UniversalClient) {
	list, isList := r.result.Val().([]any)
	for i, c := range r.calls {
		if !isList {
			c.answer, c.err = r.result.Text()
			continue
		}
		if i < len(list) {
			c.answer, _ = list[i].(string)
		}
		if !slices.Contains(answers, c.answer) { // it failed, and alone it will say why
			c.answer, c.err = c.script.times[0].Run(ctx, client, c.keys, c.args...).Text()
		}
	}
}

func (ts *Tokens) run(c *call) (string, error) {
	if err := ts.pipeline.Do(c); err != nil {
		return "", err
	}
	if c.err != nil {
		return "", classify(c.err)
	}
	return c.answer, nil
}

func classify(err error) error {
	if rediserr.IsFault(err) {
		return fmt.Errorf("redis: %w", err)
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
