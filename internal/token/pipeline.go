package token

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"lockstock/internal/platform/batch"
	"lockstock/internal/platform/rediserr"
)

// timeout bounds the wait for a turn, and then the wait for Redis.
const timeout = 2 * time.Second

// ErrUnavailable means that Redis is out of reach or out of order, so that the same call can work later.
var ErrUnavailable = errors.New("redis is unavailable")

// A call is one run of a script.
type call struct {
	script *redis.Script
	keys   []string
	args   []any
	result *redis.Cmd
}

// newPipeline sends the calls that arrive together in one round trip.
func newPipeline(client redis.UniversalClient) *batch.Batcher[*call] {
	send := func(calls []*call) error {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		if len(calls) > 1 {
			pipe := client.Pipeline()
			for _, c := range calls {
				c.result = c.script.EvalSha(ctx, pipe, c.keys, c.args...)
			}
			if _, err := pipe.Exec(ctx); err != nil && !rediserr.IsAnswer(err) {
				return classify(err)
			}
		}
		for _, c := range calls {
			if c.result == nil || redis.HasErrorPrefix(c.result.Err(), "NOSCRIPT") {
				c.result = c.script.Run(ctx, client, c.keys, c.args...) // which also loads the script
			}
		}
		return nil
	}
	return batch.New(batch.Options[*call]{
		Run: send, Workers: 1, MaxJobs: 512, MaxWaiting: 16384, Timeout: timeout, CrowdPause: 300 * time.Microsecond,
	})
}

func (ts *Tokens) run(c *call) (string, error) {
	if err := ts.pipeline.Do(c); err != nil {
		return "", err
	}
	answer, err := c.result.Text()
	if err != nil {
		return "", classify(err)
	}
	return answer, nil
}

func classify(err error) error {
	if rediserr.IsFault(err) {
		return fmt.Errorf("redis: %w", err)
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}
