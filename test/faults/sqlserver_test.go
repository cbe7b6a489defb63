//go:build linux

package faults

import (
	"database/sql"
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/go-sql-driver/mysql"

	"lockstock/test/support/testenv"
)

// An sqlServer is MariaDB or MySQL, as its administrator reaches it.
type sqlServer struct {
	t       *testing.T
	login   *mysql.Config
	db      *sql.DB
	mariaDB bool
}

func administer(t *testing.T, dsn string) *sqlServer {
	login, err := mysql.ParseDSN(dsn)
	testenv.Must(t, err)
	login.InterpolateParams = true // statements about replication cannot be prepared
	db, err := sql.Open("mysql", login.FormatDSN())
	testenv.Must(t, err)
	db.SetMaxIdleConns(0) // the server may be killed between two statements
	t.Cleanup(func() { _ = db.Close() })
	s := &sqlServer{t: t, login: login, db: db}
	s.mariaDB = strings.Contains(s.row("SELECT VERSION()")[0], "MariaDB")
	return s
}

func (s *sqlServer) address() string { return s.login.Addr }

// either picks the wording for this server.
func (s *sqlServer) either(forMariaDB, forMySQL string) string {
	if s.mariaDB {
		return forMariaDB
	}
	return forMySQL
}

func (s *sqlServer) exec(statement string, values ...any) {
	s.t.Helper()
	if _, err := s.db.Exec(statement, values...); err != nil {
		s.t.Fatalf("%s: %v", statement, err)
	}
}

// row returns the first row of the answer as text. NULL is empty.
func (s *sqlServer) row(query string, values ...any) []string {
	s.t.Helper()
	rows, err := s.db.Query(query, values...)
	testenv.Must(s.t, err)
	defer rows.Close()
	names, err := rows.Columns()
	testenv.Must(s.t, err)
	cells, targets := make([]sql.NullString, len(names)), make([]any, len(names))
	for i := range cells {
		targets[i] = &cells[i]
	}
	if !rows.Next() {
		s.t.Fatalf("%s gives no row (%v)", query, rows.Err())
	}
	testenv.Must(s.t, rows.Scan(targets...))
	texts := make([]string, len(cells))
	for i, cell := range cells {
		texts[i] = cell.String
	}
	return texts
}

// endOfLog is where the server's next commit will be logged.
func (s *sqlServer) endOfLog() (file, position string) {
	status := s.row(s.either("SHOW MASTER STATUS", "SHOW BINARY LOG STATUS"))
	return status[0], status[1]
}

// follow has the server replicate all that the source commits from now on.
func (s *sqlServer) follow(source *sqlServer) {
	host, port, err := net.SplitHostPort(source.address())
	testenv.Must(s.t, err)
	file, position := source.endOfLog()
	options := fmt.Sprintf("*_HOST = ?, *_PORT = %s, *_USER = ?, *_PASSWORD = ?, *_LOG_FILE = ?, *_LOG_POS = %s, *_CONNECT_RETRY = 1", port, position)
	s.exec("STOP REPLICA")
	s.exec(s.either("CHANGE MASTER TO MASTER_USE_GTID = no, ", "CHANGE REPLICATION SOURCE TO GET_SOURCE_PUBLIC_KEY = 1, SOURCE_RETRY_COUNT = 600, ")+
		strings.ReplaceAll(options, "*", s.either("MASTER", "SOURCE")), host, source.login.User, source.login.Passwd, file)
	s.exec("START REPLICA")
}

// catchUp waits until the server has applied all that the source has committed.
func (s *sqlServer) catchUp(source *sqlServer) {
	s.t.Helper()
	file, position := source.endOfLog()
	wait := fmt.Sprintf("SELECT %s_POS_WAIT(?, %s, 60)", s.either("MASTER", "SOURCE"), position)
	if events := s.row(wait, file)[0]; events == "" || events == "-1" {
		s.t.Fatalf("the replica does not reach %s:%s: %q", file, position, s.row("SHOW REPLICA STATUS"))
	}
}

// reportingTo returns the server with its failures going to a subtest.
func (s *sqlServer) reportingTo(t *testing.T) *sqlServer {
	return &sqlServer{t, s.login, s.db, s.mariaDB}
}
