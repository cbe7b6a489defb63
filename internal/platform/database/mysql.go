package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"
	gormmysql "gorm.io/driver/mysql"
	"gorm.io/gorm"
)

const (
	connectTimeout = 5 * time.Second
	// answerTimeout bounds a COMMIT and the statements of a batch, which take no context.
	answerTimeout = 5 * time.Second
	// idleTimeout retires a connection before the server's wait_timeout does.
	idleTimeout = 2 * time.Second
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
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	source, first, err := s.findSource(ctx, config)
	if err != nil {
		return err
	}
	open := func(connections int, consistency groupConsistency, rules connRules) (*gorm.DB, error) {
		if s.options.Maintenance {
			consistency = awaitBacklog // so that a member can be audited when it has no group
		}
		pool := sql.OpenDB(poolConnector{source, s.options.Maintenance, consistency, rules})
		pool.SetMaxOpenConns(connections)
		pool.SetMaxIdleConns(connections)
		pool.SetConnMaxIdleTime(idleTimeout)
		return s.adopt(pool)
	}
	var errs [3]error
	s.DB, errs[0] = open(16, awaitMajority, connRules{})
	s.Batches, errs[1] = open(12, awaitMajority, connRules{hearsOut: true})
	s.Locks, errs[2] = open(8, awaitBacklog, connRules{readsTrustFor: time.Second}) // no answer rests on a lock row, and a lock takes many statements

	var version string
	switch err := s.pools[0].QueryRowContext(ctx, "SELECT VERSION()").Scan(&version); {
	case errors.Is(err, ErrNotPrimary), errors.Is(err, ErrOutsideGroup): // a switchover may be under way, and readiness reports it
	case err != nil:
		return explainMySQL(configAt(config, first.address), err)
	default:
		if err := checkVersion(version); err != nil {
			return fmt.Errorf("cannot use the database at %s: %w", first.address, err)
		}
	}
	return errors.Join(errs[:]...)
}

// findSource also returns the server that the source leads to just now.
func (s *Pools) findSource(ctx context.Context, config *mysql.Config) (source, *server, error) {
	var servers []*server
	for _, address := range slices.Concat([]string{config.Addr}, s.options.MySQLStandbys) {
		if slices.ContainsFunc(servers, func(known *server) bool { return known.address == address }) {
			continue // the list may well name every member, the DSN's too
		}
		next, err := newServer(configAt(config, address), s.options.Maintenance)
		if err != nil {
			return nil, nil, err
		}
		servers = append(servers, next)
	}
	if len(servers) == 1 {
		return servers[0], servers[0], nil
	}
	s.watcher = watch(servers, cmp.Or(s.options.Log, slog.New(slog.DiscardHandler)))
	primary, err := s.watcher.awaitPrimary(ctx)
	if errors.Is(err, ErrNoPrimary) {
		err = fmt.Errorf("%w: start it, or change LOCKSTOCK_MYSQL_DSN or LOCKSTOCK_MYSQL_STANDBYS", err)
	}
	return s.watcher, primary, err
}

// configAt is the same login and options for another server of the database.
func configAt(config *mysql.Config, address string) *mysql.Config {
	other := config.Clone()
	if address != config.Addr {
		other.Net, other.Addr = "tcp", address
		if other.TLS != nil {
			other.TLS.ServerName = "" // the driver takes it from the address
		}
	}
	return other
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
	if errors.Is(err, ErrMultiPrimary) {
		return fmt.Errorf("cannot use the database at %s: %w", config.Addr, err)
	}
	switch mysqlNumber(err) {
	case errAccessDenied:
		return fmt.Errorf("MySQL at %s refused user %q: check the user and password in LOCKSTOCK_MYSQL_DSN", config.Addr, config.User)
	case errUnknownDatabase, errDatabaseDenied:
		return fmt.Errorf("MySQL at %s has no database %q that user %q may use: create it and grant access, or change LOCKSTOCK_MYSQL_DSN",
			config.Addr, config.DBName, config.User)
	}
	return fmt.Errorf("cannot reach MySQL at %s: start it, or change LOCKSTOCK_MYSQL_DSN (%w)", config.Addr, err)
}
