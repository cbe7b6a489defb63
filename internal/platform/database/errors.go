package database

import (
	"errors"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlitecode "modernc.org/sqlite/lib"
)

// ErrCommitUnknown means that COMMIT failed in a way that does not tell whether it took effect.
var ErrCommitUnknown = errors.New("the commit may or may not have happened")

// MySQL's error numbers.
const (
	errRecordChanged   = 1020
	errDatabaseDenied  = 1044
	errAccessDenied    = 1045
	errUnknownDatabase = 1049
	errDuplicateKey    = 1062
	errLockWaitTimeout = 1205
	errDeadlock        = 1213
	errLockNoWait      = 3572
)

// IsDuplicate reports whether a unique key refused a row.
func IsDuplicate(err error) bool {
	code := sqliteCode(err)
	return mysqlNumber(err) == errDuplicateKey ||
		code == sqlitecode.SQLITE_CONSTRAINT_PRIMARYKEY || code == sqlitecode.SQLITE_CONSTRAINT_UNIQUE
}

// IsBlocked reports whether a statement gave up waiting for another transaction's lock.
func IsBlocked(err error) bool {
	const primaryCode = 0xff
	number := mysqlNumber(err)
	return number == errLockWaitTimeout || number == errLockNoWait || sqliteCode(err)&primaryCode == sqlitecode.SQLITE_BUSY
}

// IsDeadlock reports whether the database gave up a transaction in favour of another. It can be run again.
func IsDeadlock(err error) bool {
	number := mysqlNumber(err)
	return number == errDeadlock || number == errRecordChanged
}

// IsRejected reports whether the database answered with an error, rather than not answering.
func IsRejected(err error) bool { return mysqlNumber(err) != 0 || sqliteCode(err) != 0 }

func mysqlNumber(err error) uint16 {
	if answer, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return answer.Number
	}
	return 0
}

func sqliteCode(err error) int {
	if answer, ok := errors.AsType[*sqlite.Error](err); ok {
		return answer.Code()
	}
	return 0
}
