package web

import (
	"context"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/singleflight"
)

const (
	maxCachedRuns = 2000 // the answer for a long game is about 15 KB
	maxRunTime    = 2 * time.Minute
)

// A runCache keeps the answers of real runs. One schedule has one outcome, so a whole class can share one run of it.
// A failure is not kept.
type runCache[Answer any] struct {
	ctx     context.Context // the demo's: a run goes on when its first caller leaves, since others may be waiting for it
	turns   turns
	kept    *lru.Cache[string, Answer]
	running singleflight.Group
}

func newRunCache[Answer any](ctx context.Context, t turns) *runCache[Answer] {
	kept, _ := lru.New[string, Answer](maxCachedRuns) // it fails only for a size below 1
	return &runCache[Answer]{ctx: ctx, turns: t, kept: kept}
}

// get returns the answer that is kept for a key. If there is none, or again is set, it joins a run of that key or starts one.
// The run stays in a request's goroutine, so a server that is stopping waits until it has cleaned up.
func (c *runCache[Answer]) get(key string, again bool, run func(context.Context) (Answer, error)) (Answer, error) {
	if answer, found := c.kept.Get(key); found && !again {
		return answer, nil
	}
	shared, err, _ := c.running.Do(key, func() (any, error) {
		if answer, found := c.kept.Get(key); found && !again { // a run has ended since the first look
			return answer, nil
		}
		return c.runAndKeep(key, run)
	})
	return shared.(Answer), err
}

func (c *runCache[Answer]) runAndKeep(key string, run func(context.Context) (Answer, error)) (answer Answer, err error) {
	ctx, cancel := context.WithTimeout(c.ctx, maxRunTime)
	defer cancel()
	done, err := c.turns.take(ctx)
	if err != nil {
		return answer, err
	}
	defer done()
	if answer, err = run(ctx); err == nil {
		c.kept.Add(key, answer)
	}
	return answer, err
}
