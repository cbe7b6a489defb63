package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"
)

// ErrNotPrimary means that the server is read-only: a replica, or a primary that has been demoted.
var ErrNotPrimary = errors.New("the database server is read-only, so it is not the primary")

// mysqlConn is all that the MySQL driver's connections can do.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// A primaryConn asks its server whether it is still the primary, each time that it leaves the pool.
//
// A demoted server keeps its connections and answers reads from old data. The old primary is made read-only
// before another is promoted, so a server that is writable after a request arrived has every commit that was
// acknowledged before that request. If it is read-only, the pool drops the connection and dials the name again.
type primaryConn struct {
	mysqlConn
	trustFor  time.Duration // how long one answer is good for; 0 asks at every use
	checkedAt time.Time
	checked   bool
}

// ResetSession is called before the pool lends the connection again.
func (c *primaryConn) ResetSession(ctx context.Context) error {
	c.checked = c.checked && time.Since(c.checkedAt) < c.trustFor
	return c.mysqlConn.ResetSession(ctx)
}

func (c *primaryConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	return c.mysqlConn.BeginTx(ctx, options)
}

func (c *primaryConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	return c.mysqlConn.QueryContext(ctx, query, args)
}

func (c *primaryConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	return c.mysqlConn.ExecContext(ctx, query, args)
}

// check comes before the first statement, so after any failure another connection can safely be tried.
func (c *primaryConn) check(ctx context.Context) error {
	if c.checked {
		return nil
	}
	writable, err := c.isWritable(ctx)
	if err == nil && !writable {
		err = ErrNotPrimary
	}
	if err != nil {
		return fmt.Errorf("%w (%w)", err, driver.ErrBadConn)
	}
	c.checked, c.checkedAt = true, time.Now()
	return nil
}

func (c *primaryConn) isWritable(ctx context.Context) (bool, error) {
	// super_read_only implies read_only. The value is a number on some servers, and a word on others.
	rows, err := c.mysqlConn.QueryContext(ctx, "SELECT CONCAT(@@global.read_only) IN ('0', 'OFF')", nil)
	if err != nil {
		return false, err
	}
	var answer [1]driver.Value
	err = errors.Join(rows.Next(answer[:]), rows.Close())
	return answer[0] == int64(1), err
}
