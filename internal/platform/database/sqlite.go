package database

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/libtnb/sqlite"
	"github.com/pressly/goose/v3"
	"gorm.io/gorm"
)

// A transaction takes the one write lock when it begins, which stands in for FOR UPDATE.
// A commit is on the disk before it returns.
const sqliteRules = "_txlock=immediate&_pragma=busy_timeout(1000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-16000)"

func sqliteDialect() dialect {
	return dialect{
		name: "sqlite",
		phrases: map[string]string{
			"now_ms":      "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
			"for_update":  "",
			"skip_locked": "",
			"by_key":      "",
			"doomed":      "",
			"version":     "sqlite_version()",
			"then_join":   "CROSS JOIN",
			"table_names": "SELECT name FROM sqlite_schema WHERE type = 'table'",
		},
		snapshot: sql.TxOptions{ReadOnly: true},
		goose:    goose.DialectSQLite3,
		gorm:     func(pool gorm.ConnPool) gorm.Dialector { return sqlite.New(sqlite.Config{Conn: pool}) },
		open:     openSQLite,
	}
}

func openSQLite(_ context.Context, s *Pools) error {
	path := url.URL{Path: filepath.ToSlash(s.options.SQLitePath)}
	pool, err := sql.Open(sqlite.DriverName, "file:"+path.EscapedPath()+"?"+sqliteRules)
	if err == nil {
		pool.SetMaxOpenConns(1)
		s.DB, err = s.adopt(pool)
	}
	if err != nil {
		return fmt.Errorf("cannot open %s: %w", s.options.SQLitePath, err)
	}
	s.Batches, s.Locks = s.DB, s.DB
	return nil
}
