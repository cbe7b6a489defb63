package database

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"

	"github.com/go-sql-driver/mysql"
)

const (
	// The DSN cannot set the isolation level, because MySQL and MariaDB name its variable differently.
	isolation = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED"
	// The comment is for MariaDB, which would turn a long IN list into a join that scans the table.
	sessionRules = "SET autocommit = 1, time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_ENGINE_SUBSTITUTION'" +
		" /*M! , in_predicate_conversion_threshold = 0 */"
	sessionLimits = ", wait_timeout = 5, innodb_lock_wait_timeout = 1, lock_wait_timeout = 1"
)

// A server is one address of the database.
type server struct {
	address     string
	connector   driver.Connector
	maintenance bool
}

func newServer(config *mysql.Config, maintenance bool) (*server, error) {
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, fmt.Errorf("LOCKSTOCK_MYSQL_DSN: %w", err)
	}
	return &server{address: config.Addr, connector: connector, maintenance: maintenance}, nil
}

// A session is a connection with the service's rules set.
type session struct {
	mysqlConn
	inGroup bool // its server is set up for Group Replication
}

// dial opens a session, whatever the server's role.
func (s *server) dial(ctx context.Context, consistency groupConsistency) (*session, error) {
	opened, err := s.connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	c, rules := &session{mysqlConn: opened.(mysqlConn)}, sessionRules
	if !s.maintenance {
		rules += sessionLimits
	}
	if err = c.exec(ctx, isolation, rules); err == nil {
		err = c.adaptToCluster(ctx, consistency)
	}
	if err != nil {
		_ = c.Close() // the first error says more
		return nil, err
	}
	return c, nil
}

// connect implements [source].
func (s *server) connect(ctx context.Context, consistency groupConsistency) (mysqlConn, error) {
	c, err := s.dial(ctx, consistency)
	if err != nil || s.maintenance {
		return c, err
	}
	if err := c.confirmMembership(ctx); err != nil {
		_ = c.Close() // the first error says more
		return nil, err
	}
	return c, nil
}

func (c *session) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}

// holds runs a query whose answer is one condition.
func holds(ctx context.Context, conn driver.QueryerContext, query string) (bool, error) {
	rows, err := conn.QueryContext(ctx, query, nil)
	if err != nil {
		return false, err
	}
	var answer [1]driver.Value
	err = errors.Join(rows.Next(answer[:]), rows.Close())
	return answer[0] == int64(1), err
}

// A source opens connections: to the only server, or to whichever of several is the primary.
type source interface {
	connect(context.Context, groupConsistency) (mysqlConn, error)
}

// poolConnector opens the connections of one pool.
type poolConnector struct {
	source      source
	maintenance bool
	consistency groupConsistency
	rules       connRules
}

func (c poolConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.source.connect(ctx, c.consistency)
	if err != nil {
		return nil, connectError{err}
	}
	if c.maintenance {
		return conn, nil
	}
	return &primaryConn{mysqlConn: conn, connRules: c.rules}, nil
}

func (poolConnector) Driver() driver.Driver { return mysql.MySQLDriver{} }
