package shop

import (
	"context"

	"gorm.io/gorm"

	"lockstock/internal/platform/batch"
)

// lookups gather reads by key, so that a crowd costs one query. Nothing is cached:
// each answer comes from a query that began after its question.
type lookups[V any] struct{ batcher *batch.Batcher[*lookup[V]] }

type lookup[V any] struct {
	key   string
	value V
	found bool
	err   error
}

func newLookups[V any](s *Shop, load func(db *gorm.DB, keys []string) (map[string]V, error)) lookups[V] {
	run := func(questions []*lookup[V]) error {
		return s.briefly(context.Background(), func(db *gorm.DB) error {
			keys := make([]string, len(questions))
			for i, q := range questions {
				keys[i] = q.key
			}
			values, err := load(db, keys)
			for _, q := range questions {
				q.value, q.found = values[q.key]
			}
			return err
		})
	}
	return lookups[V]{batch.New(batch.Options[*lookup[V]]{Run: run, Isolate: mayBeOneJobs, Workers: 2, MaxJobs: 128, MaxWaiting: maxWaiting, Timeout: patience})}
}

func (l lookups[V]) get(key string) (value V, found bool, err error) {
	question := &lookup[V]{key: key}
	err = l.batcher.Do(question)
	return question.value, question.found, err
}

// getAll is get for many keys. One that cannot be read does not fail the others.
func (l lookups[V]) getAll(keys []string) []*lookup[V] {
	questions := make([]*lookup[V], len(keys))
	for i, key := range keys {
		questions[i] = &lookup[V]{key: key}
	}
	for i, err := range l.batcher.DoAll(questions) {
		questions[i].err = err
	}
	return questions
}

// selectFor runs a query whose first value is a list of keys. With no keys it sends nothing.
func selectFor[Row, Key any](db *gorm.DB, query string, keys []Key, more ...any) ([]Row, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	var rows []Row
	err := db.Raw(query, append([]any{keys}, more...)...).Scan(&rows).Error
	return rows, err
}

func indexBy[Row any, Key comparable](rows []Row, keyOf func(Row) Key) map[Key]Row {
	index := make(map[Key]Row, len(rows))
	for _, row := range rows {
		index[keyOf(row)] = row
	}
	return index
}
