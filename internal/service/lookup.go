package service

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"lockstock/internal/platform/batch"
)

// lookups batch reads by key, so that a crowd costs one query. Nothing is cached:
// each answer comes from a query that began after it was asked for.
type lookups[V any] struct{ batcher *batch.Batcher[*lookup[V]] }

type lookup[V any] struct {
	key   string
	value V
	found bool
	err   error
}

func (s *Service) newLookups[V any](load func(db *gorm.DB, keys []string) (map[string]V, error)) lookups[V] {
	run := func(batched *batch.Batch[*lookup[V]]) error {
		return s.withTimeout(context.Background(), func(db *gorm.DB) error {
			keys := make([]string, len(batched.Jobs))
			for i, q := range batched.Jobs {
				keys[i] = q.key
			}
			slices.Sort(keys)
			values, err := load(db, slices.Compact(keys)) // a crowd asks for the same SKU
			for _, q := range batched.Jobs {
				q.value, q.found = values[q.key]
			}
			return err
		})
	}
	return lookups[V]{batch.New(batch.Options[*lookup[V]]{
		Run: run, Isolate: func(err error) bool { return !isOutage(err) },
		Workers: 2, MaxJobs: 128, MaxWaiting: maxWaiting, Timeout: timeout, CrowdPause: time.Millisecond,
	})}
}

func (l lookups[V]) get(ctx context.Context, key string) (value V, found bool, err error) {
	if err := ctx.Err(); err != nil {
		return value, false, err
	}
	wanted := &lookup[V]{key: key}
	err = l.batcher.Do(wanted)
	return wanted.value, wanted.found, err
}

// getAll is get for many keys. One that cannot be read does not fail the others.
func (l lookups[V]) getAll(keys []string) []*lookup[V] {
	batched := make([]*lookup[V], len(keys))
	for i, key := range keys {
		batched[i] = &lookup[V]{key: key}
	}
	for i, err := range l.batcher.DoAll(batched) {
		batched[i].err = err
	}
	return batched
}
