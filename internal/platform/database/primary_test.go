package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"testing"
)

// demotable is a server whose role a test can change. The shared test server must stay writable.
type demotable struct {
	mysqlConn
	readOnly, committed bool
}

func (d *demotable) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return d, nil }
func (d *demotable) Commit() error                                                { d.committed = true; return nil }
func (d *demotable) Rollback() error                                              { return nil }

func (d *demotable) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return isWritable{writable: !d.readOnly}, nil
}

type isWritable struct {
	driver.Rows
	writable bool
}

func (isWritable) Close() error { return nil }

func (r isWritable) Next(row []driver.Value) error {
	if row[0] = int64(0); r.writable {
		row[0] = int64(1)
	}
	return nil
}

func TestATransactionThatOnlyReadCommitsOnlyOnThePrimary(t *testing.T) {
	for _, want := range []error{nil, ErrNotPrimary} {
		server := &demotable{}
		tx, err := (&primaryConn{mysqlConn: server}).BeginTx(t.Context(), driver.TxOptions{})
		if err != nil {
			t.Fatal(err)
		}
		server.readOnly = want != nil
		if err := tx.Commit(); !errors.Is(err, want) || server.committed == server.readOnly {
			t.Errorf("with read_only %v, the commit gave %v, and was sent: %v", server.readOnly, err, server.committed)
		}
	}
}
