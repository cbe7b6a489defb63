package tap

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"lockstock/internal/platform/database"
	"lockstock/internal/teach/plural"
)

// A sqlTap makes a step of each statement that a client sends.
type sqlTap struct {
	client *Client
	gorm.ConnPool
}

type tappedPool struct {
	sqlTap
	beginner gorm.ConnPoolBeginner
	onSQLite bool
}

// SQLPool intercepts the statements that go through a pool.
func (c *Client) SQLPool(pool database.Pool, onSQLite bool) database.Pool {
	return tappedPool{sqlTap{c, pool}, pool, onSQLite}
}

type tappedTx struct {
	sqlTap
	tx gorm.TxCommitter
}

func (p tappedPool) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	c := Call{Kind: Begin, Command: "BEGIN"}
	if p.onSQLite {
		c.Command, c.LocksRows = "BEGIN IMMEDIATE", true
	} else if options != nil && options.Isolation != sql.LevelDefault {
		c.Command += " /* " + strings.ToUpper(options.Isolation.String()) + " */"
	}
	var tx gorm.ConnPool
	err := p.send(c, func() (r Reply, err error) {
		tx, err = p.beginner.BeginTx(ctx, options)
		return Reply{Result: "ok"}, err
	})
	if err != nil {
		return nil, err
	}
	return &tappedTx{sqlTap{p.client, tx}, tx.(database.Tx)}, nil
}

func (t *tappedTx) Commit() error { return t.end(Call{Kind: Commit, Command: "COMMIT"}, t.tx.Commit) }
func (t *tappedTx) Rollback() error {
	return t.end(Call{Kind: Rollback, Command: "ROLLBACK"}, t.tx.Rollback)
}

func (t *tappedTx) end(c Call, end func() error) error {
	err := t.send(c, func() (Reply, error) { return Reply{Result: "ok"}, end() })
	if errors.Is(err, ErrCrashed) {
		_ = t.tx.Rollback() // as the server does when a connection drops
	}
	return err
}

func (t sqlTap) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	c, isStep := t.describe(query, args)
	if !isStep {
		return t.ConnPool.ExecContext(ctx, query, args...)
	}
	err = t.send(c, func() (r Reply, err error) {
		if result, err = t.ConnPool.ExecContext(ctx, query, args...); err != nil {
			return r, err
		}
		rows, err := result.RowsAffected()
		return Reply{Result: plural.Count(rows, "row"), Refused: rows == 0}, err
	})
	return result, err
}

// QueryContext asks twice, because rows can be read only once. Nobody moves in between.
func (t sqlTap) QueryContext(ctx context.Context, query string, args ...any) (rows *sql.Rows, err error) {
	c, isStep := t.describe(query, args)
	if !isStep {
		return t.ConnPool.QueryContext(ctx, query, args...)
	}
	err = t.send(c, func() (r Reply, err error) {
		r.Result = "ok" // an INSERT can return rows too, and must not be repeated
		if strings.HasPrefix(c.Command, "SELECT") {
			if r.Result, err = t.peek(ctx, query, args); err != nil {
				return r, err
			}
		}
		r.Refused = c.Kind == TakeLock || c.Kind == ReadOrder && !strings.Contains(r.Result, "pending")
		rows, err = t.ConnPool.QueryContext(ctx, query, args...) //nolint:rowserrcheck // the caller reads them
		return r, err
	})
	return rows, err
}

// peek returns the columns that matter to a reader, or else the number of rows.
func (t sqlTap) peek(ctx context.Context, query string, args []any) (string, error) {
	rows, err := t.ConnPool.QueryContext(ctx, query, args...)
	if err != nil {
		return "", err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	values := make([]any, len(columns))
	for i := range values {
		values[i] = new(sql.NullString)
	}
	var found int64
	var shown []string
	for ; err == nil && rows.Next(); found++ {
		err = rows.Scan(values...)
		var row []string
		for i, column := range columns {
			if slices.Contains([]string{"available", "version", "status", "topic", "held"}, column) {
				row = append(row, column+"="+values[i].(*sql.NullString).String)
			}
		}
		if len(row) > 0 {
			shown = append(shown, strings.Join(row, " "))
		}
	}
	return cmp.Or(strings.Join(shown, "; "), plural.Count(found, "row")), cmp.Or(err, rows.Err())
}

func (t sqlTap) send(c Call, statement func() (Reply, error)) (err error) {
	crashed := t.client.Intercept(c, func() (r Reply) {
		switch r, err = statement(); {
		case database.IsDuplicate(err):
			return Reply{Result: "duplicate key", Refused: true}
		case err != nil:
			return Reply{Result: "error: " + err.Error()}
		}
		return r
	})
	return cmp.Or(crashed, err)
}

var (
	verbAndTable = regexp.MustCompile(`^(SELECT|INSERT|UPDATE|DELETE)(?:.*? (?:FROM|INTO))?? (skus|stock|orders|locks|outbox|order_items|closings|allowances|refused_payments)\b`)
	lockedSKU    = regexp.MustCompile(`'` + LockName(`(\w+)`) + `'`)
)

// describe says what a statement means. One that touches no table, such as a look at the clock, is no step.
func (t sqlTap) describe(query string, args []any) (c Call, isStep bool) {
	c.Command = t.client.Names.Abridge(logger.ExplainSQL(query, nil, "'", args...))
	match := verbAndTable.FindStringSubmatch(c.Command)
	if match == nil {
		return c, false
	}
	verb, table := match[1], match[2]
	switch {
	case table == "locks":
		t.client.nameOwners(c.Command)
		c.Kind, c.Lock = kindOfLockStatement(verb, c.Command), lockedSKU.FindStringSubmatch(c.Command)[1]
	case verb == "INSERT":
		c.Command = fmt.Sprintf("INSERT INTO %s …", table)
	case table == "skus" || table == "stock":
		c.Kind = map[string]Kind{"SELECT": Read, "UPDATE": Write}[verb]
		c.LocksRows = verb == "UPDATE" || strings.HasSuffix(c.Command, "FOR UPDATE")
	case table == "orders":
		c.Kind = map[string]Kind{"SELECT": ReadOrder, "UPDATE": CloseOrder}[verb]
	case table == "outbox" && verb == "SELECT":
		c.Kind = ReadOutbox
	}
	if _, autocommit := t.ConnPool.(database.Pool); autocommit {
		c.LocksRows = false // it keeps none, and no lesson has it wait for any
	}
	return c, true
}

func kindOfLockStatement(verb, statement string) Kind {
	switch {
	case verb == "DELETE" || strings.Contains(statement, "SET owner = ''"):
		return Unlock
	case verb != "UPDATE" || strings.Contains(statement, "SET owner"):
		return TakeLock
	}
	return Other
}
