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
// acknowledged before that request. If it is read-only, the pool drops the connection and dials again.
// A group elects a new primary without telling the old one, so it needs more: see [awaitMajority].
//
// A read-only server refuses a write, so one that it takes is as good as asking. Writes ask only now and then,
// for the sake of a privileged user, whom read_only does not stop.
type primaryConn struct {
	mysqlConn
	connRules
	checkedAt     time.Time
	checked       bool // since it left the pool
	inTransaction bool
	wrote         bool // in this transaction
}

// connRules are how the connections of one pool differ from another's.
type connRules struct {
	readsTrustFor time.Duration // how long an answer is good for reads; 0 asks at every use
	hearsOut      bool          // see [primaryConn.statementContext]
}

const writesTrustFor = 100 * time.Millisecond

// ResetSession is called before the pool lends the connection again.
func (c *primaryConn) ResetSession(ctx context.Context) error {
	c.checked, c.inTransaction = false, false
	return c.mysqlConn.ResetSession(ctx)
}

func (c *primaryConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if err := c.checkFirst(ctx, c.readsTrustFor); err != nil {
		return nil, err
	}
	return c.mysqlConn.QueryContext(c.statementContext(ctx), query, args)
}

func (c *primaryConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if err := c.checkFirst(ctx, writesTrustFor); err != nil {
		return nil, err
	}
	c.wrote = true
	return c.mysqlConn.ExecContext(c.statementContext(ctx), query, args)
}

// statementContext lets a statement of a batch be heard out, within [answerTimeout], as its COMMIT is.
// database/sql still ends the transaction with its context. To watch each statement too, the driver
// would wake another thread twice, which is a twentieth of a lone order's time.
func (c *primaryConn) statementContext(ctx context.Context) context.Context {
	if c.hearsOut && c.inTransaction {
		return context.WithoutCancel(ctx)
	}
	return ctx
}

func (c *primaryConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if err := c.checkFirst(ctx, writesTrustFor); err != nil {
		return nil, err
	}
	tx, err := c.mysqlConn.BeginTx(ctx, options)
	c.inTransaction, c.wrote = err == nil, false
	return primaryTx{tx, c}, err
}

type primaryTx struct {
	driver.Tx
	conn *primaryConn
}

// Commit asks for a transaction that has only read, even if BEGIN did: it may be answering requests that came since.
func (tx primaryTx) Commit() error {
	if tx.conn.inTransaction = false; !tx.conn.wrote {
		tx.conn.checked = false
		if err := tx.conn.checkFirst(context.Background(), tx.conn.readsTrustFor); err != nil {
			return err // which closes the connection
		}
	}
	return tx.Tx.Commit()
}

// checkFirst comes before a statement is sent, so after any failure another connection can safely be tried.
func (c *primaryConn) checkFirst(ctx context.Context, trustFor time.Duration) error {
	if c.checked || c.inTransaction || time.Since(c.checkedAt) < trustFor {
		return nil
	}
	if err := checkWritable(ctx, c.mysqlConn); err != nil {
		return fmt.Errorf("%w (%w)", err, driver.ErrBadConn)
	}
	c.checked, c.checkedAt = true, time.Now()
	return nil
}

func checkWritable(ctx context.Context, conn driver.QueryerContext) error {
	// super_read_only implies read_only. The value is a number on some servers, and a word on others.
	writable, err := holds(ctx, conn, "SELECT CONCAT(@@global.read_only) IN ('0', 'OFF')")
	if err == nil && !writable {
		err = ErrNotPrimary
	}
	return err
}
