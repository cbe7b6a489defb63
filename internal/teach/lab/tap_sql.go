package lab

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
)

// A sqlTap makes a step of each statement that an actor sends.
type sqlTap struct {
	actor *actor
	gorm.ConnPool
}

type tappedPool struct {
	sqlTap
	beginner gorm.ConnPoolBeginner
}

type tappedTx struct {
	sqlTap
	tx gorm.TxCommitter
}

func (p tappedPool) BeginTx(ctx context.Context, options *sql.TxOptions) (gorm.ConnPool, error) {
	c := call{kind: begin, command: "BEGIN"}
	if p.actor.stage.onSQLite() {
		c.command, c.locksRows = "BEGIN IMMEDIATE", true
	} else if options != nil && options.Isolation != sql.LevelDefault {
		c.command += " /* " + strings.ToUpper(options.Isolation.String()) + " */"
	}
	var tx gorm.ConnPool
	err := p.send(c, func() (r reply, err error) {
		tx, err = p.beginner.BeginTx(ctx, options)
		return reply{result: "ok"}, err
	})
	if err != nil {
		return nil, err
	}
	return &tappedTx{sqlTap{p.actor, tx}, tx.(database.Tx)}, nil
}

func (t *tappedTx) Commit() error { return t.end(call{kind: commit, command: "COMMIT"}, t.tx.Commit) }
func (t *tappedTx) Rollback() error {
	return t.end(call{kind: rollback, command: "ROLLBACK"}, t.tx.Rollback)
}

func (t *tappedTx) end(c call, end func() error) error {
	err := t.send(c, func() (reply, error) { return reply{result: "ok"}, end() })
	if errors.Is(err, errCrashed) {
		_ = t.tx.Rollback() // as the server does when a connection drops
	}
	return err
}

func (t sqlTap) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	c, isStep := t.describe(query, args)
	if !isStep {
		return t.ConnPool.ExecContext(ctx, query, args...)
	}
	err = t.send(c, func() (r reply, err error) {
		if result, err = t.ConnPool.ExecContext(ctx, query, args...); err != nil {
			return r, err
		}
		rows, err := result.RowsAffected()
		return reply{result: count(rows, "row"), refused: rows == 0}, err
	})
	return result, err
}

// QueryContext asks twice, because rows can be read only once. Nobody moves in between.
func (t sqlTap) QueryContext(ctx context.Context, query string, args ...any) (rows *sql.Rows, err error) {
	c, isStep := t.describe(query, args)
	if !isStep {
		return t.ConnPool.QueryContext(ctx, query, args...)
	}
	err = t.send(c, func() (r reply, err error) {
		r.result = "ok" // an INSERT can return rows too, and must not be repeated
		if strings.HasPrefix(c.command, "SELECT") {
			if r.result, err = t.peek(ctx, query, args); err != nil {
				return r, err
			}
		}
		r.refused = c.kind == takeLock || c.kind == readOrder && !strings.Contains(r.result, "pending")
		rows, err = t.ConnPool.QueryContext(ctx, query, args...) //nolint:rowserrcheck // the caller reads them
		return r, err
	})
	return rows, err
}

// peek returns the columns that a reader cares about, or else the number of rows.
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
	return cmp.Or(strings.Join(shown, "; "), count(found, "row")), cmp.Or(err, rows.Err())
}

func (t sqlTap) send(c call, statement func() (reply, error)) (err error) {
	crashed := t.actor.perform(c, func() (r reply) {
		switch r, err = statement(); {
		case database.IsDuplicate(err):
			return reply{result: "duplicate key", refused: true}
		case err != nil:
			return reply{result: "error: " + err.Error()}
		}
		return r
	})
	return cmp.Or(crashed, err)
}

var (
	verbAndTable = regexp.MustCompile(`^(SELECT|INSERT|UPDATE|DELETE)(?:.*? (?:FROM|INTO))?? (skus|stock|orders|locks|outbox|order_items|closings|allowances|refused_payments)\b`)
	lockedSKU    = regexp.MustCompile(`'` + lockName(`(\w+)`) + `'`)
)

// describe says what a statement means. One that touches no table, such as a look at the clock, is no step.
func (t sqlTap) describe(query string, args []any) (c call, isStep bool) {
	c.command = t.actor.stage.abridge(logger.ExplainSQL(query, nil, "'", args...))
	match := verbAndTable.FindStringSubmatch(c.command)
	if match == nil {
		return c, false
	}
	verb, table := match[1], match[2]
	switch {
	case table == "locks":
		t.actor.claims(c.command)
		c.kind, c.lock = kindOfLockStatement(verb, c.command), lockedSKU.FindStringSubmatch(c.command)[1]
	case verb == "INSERT":
		c.command = fmt.Sprintf("INSERT INTO %s …", table)
	case table == "skus" || table == "stock":
		c.kind = map[string]kind{"SELECT": read, "UPDATE": write}[verb]
		c.locksRows = verb == "UPDATE" || strings.HasSuffix(c.command, "FOR UPDATE")
	case table == "orders":
		c.kind = map[string]kind{"SELECT": readOrder, "UPDATE": closeOrder}[verb]
	case table == "outbox" && verb == "SELECT":
		c.kind = readOutbox
	}
	if _, autocommit := t.ConnPool.(database.Pool); autocommit {
		c.locksRows = false // it keeps none, and no lesson has it wait for any
	}
	return c, true
}

func kindOfLockStatement(verb, statement string) kind {
	switch {
	case verb == "DELETE" || strings.Contains(statement, "SET owner = ''"):
		return unlock
	case verb != "UPDATE" || strings.Contains(statement, "SET owner"):
		return takeLock
	}
	return other
}

// count is "1 row" or "2 rows".
func count[N int | int64](n N, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return fmt.Sprint(n, " ", thing)
}
