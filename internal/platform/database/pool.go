package database

import (
	"context"
	"database/sql"
	"strings"

	"gorm.io/gorm"
)

// Pool is a gorm.ConnPool that begins transactions. What BeginTx returns is also a [Tx].
type Pool interface {
	gorm.ConnPool
	gorm.ConnPoolBeginner
}

// Tx is a transaction that a [Pool] began.
type Tx interface {
	gorm.ConnPool
	gorm.TxCommitter
}

// sqlPool returns its transactions as an interface, so that a wrapper can wrap them too.
type sqlPool struct{ *sql.DB }

func (p sqlPool) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	return p.DB.BeginTx(ctx, options)
}

// expand fills in the names in braces. Values travel apart from the SQL, so users' text is never expanded.
func (s *Pools) expand(query string) string {
	var expanded strings.Builder
	expanded.Grow(len(query) + 64)
	for {
		before, rest, _ := strings.Cut(query, "{")
		expanded.WriteString(before)
		name, after, found := strings.Cut(rest, "}")
		if !found {
			return expanded.String()
		}
		phrase, known := s.dialect.phrases[name]
		if !known {
			phrase = s.options.TablePrefix + name
		}
		expanded.WriteString(phrase)
		query = after
	}
}

type expander struct {
	next   gorm.ConnPool
	expand func(string) string
}

func (e expander) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	return e.next.PrepareContext(ctx, e.expand(query))
}

func (e expander) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	return e.next.ExecContext(ctx, e.expand(query), args...)
}

func (e expander) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return e.next.QueryContext(ctx, e.expand(query), args...)
}

func (e expander) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return e.next.QueryRowContext(ctx, e.expand(query), args...)
}

type expandingPool struct {
	expander
	beginner gorm.ConnPoolBeginner
}

type expandingTx struct {
	expander
	gorm.TxCommitter
}

func (p expandingPool) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	tx, err := p.beginner.BeginTx(ctx, options)
	if err != nil {
		return nil, err
	}
	return &expandingTx{expander{tx, p.expand}, tx.(Tx)}, nil
}
