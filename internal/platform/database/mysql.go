package database

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
)

const (
	connectTimeout = 5 * time.Second
	// answerTimeout bounds a COMMIT, which takes no context.
	answerTimeout = 5 * time.Second
	// idleTimeout retires a connection before the server's wait_timeout does.
	idleTimeout = 2 * time.Second

	isolation = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
	// The comment is for MariaDB, which would turn a long IN list into a join that scans the table.
	sessionRules = "SET autocommit = 1, time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'" +
		" /*M! , in_predicate_conversion_threshold = 0 */"
	sessionLimits = ", wait_timeout = 5, innodb_lock_wait_timeout = 1, lock_wait_timeout = 1"
)

func mysqlDialect() dialect {
	return dialect{
		name: "mysql",
		phrases: map[string]string{
			"now_ms":      "CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS SIGNED)",
			"for_update":  "FOR UPDATE",
			"skip_locked": "FOR UPDATE SKIP LOCKED",
			"by_key":      "FORCE INDEX (PRIMARY)",
			"doomed":      "doomed",
			"version":     "VERSION()",
			"then_join":   "STRAIGHT_JOIN",
			"table_names": "SELECT table_name AS name FROM information_schema.tables WHERE table_schema = DATABASE()",
		},
		snapshot: sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true},
		goose:    goose.DialectMySQL,
		gorm: func(pool gorm.ConnPool) gorm.Dialector {
			return gormmysql.New(gormmysql.Config{Conn: pool, SkipInitializeWithVersion: true, DisableWithReturning: true})
		},
		open: openMySQL,
	}
}

func openMySQL(ctx context.Context, s *Pools) error {
	config, err := mysqlConfig(s.options)
	if err != nil {
		return err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return fmt.Errorf("LOCKSTOCK_MYSQL_DSN: %w", err)
	}
	open := func(connections int, trustFor time.Duration) (*gorm.DB, error) {
		pool := sql.OpenDB(sessionConnector{connector, s.options.Maintenance, trustFor})
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxIdleTime(idleTimeout)
		return s.adopt(pool)
	}
	var errs [3]error
	s.DB, errs[0] = open(16, 0)
	s.Batches, errs[1] = open(12, 0)
	s.Locks, errs[2] = open(8, time.Second) // no answer rests on a lock row, and a lock takes many statements

	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var version string
	switch err := s.pools[0].QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); {
	case errors.Is(err, ErrNotPrimary): // a switchover may be under way, and readiness reports it
	case err != nil:
		return explainMySQL(config, err)
	default:
		if err := checkVersion(version); err != nil {
			return fmt.Errorf("cannot use the database at %s: %w", config.Addr, err)
		}
	}
	return errors.Join(errs[:]...)
}

// mysqlConfig is the user's DSN with the options that the service depends on.
func mysqlConfig(options Options) (*mysql.Config, error) {
	config, err := mysql.ParseDSN(options.MySQLDSN)
	if err != nil || config.DBName == "" {
		// The driver's message can quote a part of the password.
		return nil, errors.New("LOCKSTOCK_MYSQL_DSN must look like user:password@tcp(127.0.0.1:3306)/lockstock")
	}
	config.InterpolateParams = true // one round trip a statement, not three
	config.ClientFoundRows = true   // a row count means rows matched
	config.ColumnsWithAlias = false
	config.RejectReadOnly = true // after a failover, reconnect and find the new primary
	config.Logger = &mysql.NopLogger{}
	config.Timeout = connectTimeout
	if !options.Maintenance {
		config.ReadTimeout, config.WriteTimeout = answerTimeout, answerTimeout
	}
	if config.TLS != nil {
		config.TLS.RootCAs = options.RootCAs
	}
	return config, config.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin"))
}

func explainMySQL(config *mysql.Config, err error) error {
	switch mysqlNumber(err) {
	case errAccessDenied:
		return fmt.Errorf("MySQL at %s refused user %q: check the user and password in LOCKSTOCK_MYSQL_DSN", config.Addr, config.User)
	case errUnknownDatabase, errDatabaseDenied:
		return fmt.Errorf("MySQL at %s has no database %q that user %q may use: create it and grant access, or change LOCKSTOCK_MYSQL_DSN",
			config.Addr, config.DBName, config.User)
	}
	return fmt.Errorf("cannot reach MySQL at %s: start it, or change LOCKSTOCK_MYSQL_DSN (%w)", config.Addr, err)
}

// sessionConnector runs statements on each new connection. The DSN cannot set the isolation level,
// because MySQL and MariaDB name its variable differently.
type sessionConnector struct {
	driver.Connector
	maintenance bool
	trustFor    time.Duration // see primaryConn
}

func (c sessionConnector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, connectError{err}
	}
	conn, rules := opened.(mysqlConn), sessionRules
	if !c.maintenance {
		rules += sessionLimits
	}
	for _, statement := range []string{isolation, rules} {
		if _, err := conn.ExecContext(ctx, statement, nil); err != nil {
			return nil, connectError{errors.Join(err, conn.Close())}
		}
	}
	if c.maintenance {
		return conn, nil
	}
	return &primaryConn{mysqlConn: conn, readsTrustFor: c.trustFor}, nil
}
