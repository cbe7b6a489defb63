package database

import (
	"context"
	"database/sql"
	"database/sql/driver"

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

type expander struct {
	next   gorm.ConnPool
	expand func(string) (string, error)
}

func (e expander) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	query, err := e.expand(query)
	if err != nil {
		return nil, err
	}
	return e.next.PrepareContext(ctx, query)
}

func (e expander) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	query, err := e.expand(query)
	if err != nil {
		return nil, err
	}
	return e.next.ExecContext(ctx, query, args...)
}

func (e expander) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query, err := e.expand(query)
	if err != nil {
		return nil, err
	}
	return e.next.QueryContext(ctx, query, args...)
}

func (e expander) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	query, err := e.expand(query)
	if err != nil { // only database/sql can put an error into a Row
		return e.next.QueryRowContext(ctx, "SELECT ?", failingValue{err})
	}
	return e.next.QueryRowContext(ctx, query, args...)
}

type failingValue struct{ err error }

func (v failingValue) Value() (driver.Value, error) { return nil, v.err }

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
