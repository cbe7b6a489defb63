// Package rediserr tells an outage of Redis from a command that failed: only the first is worth sending again.
package rediserr

import (
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"
)

// IsAnswer reports whether the error came from the server.
func IsAnswer(err error) bool {
	_, answered := errors.AsType[redis.Error](err)
	return answered
}

// IsFault reports whether Redis is in order and refused the command itself, as for a damaged key or a bug in a script.
func IsFault(err error) bool {
	states := []func(error) bool{
		redis.IsLoadingError, redis.IsReadOnlyError, redis.IsClusterDownError, redis.IsTryAgainError, redis.IsMasterDownError,
		redis.IsMaxClientsError, redis.IsAuthError, redis.IsPermissionError, redis.IsOOMError,
	}
	codes := []string{"BUSY", "MISCONF", "NOREPLICAS", "MOVED", "ASK"}
	return IsAnswer(err) && !slices.ContainsFunc(states, func(is func(error) bool) bool { return is(err) }) &&
		!slices.ContainsFunc(codes, func(code string) bool { return redis.HasErrorPrefix(err, code) })
}
