package token

import (
	"errors"
	"fmt"
	"slices"

	"github.com/redis/go-redis/v9"
)

// ErrUnavailable means that Redis is out of reach or out of order, so that the same call can work later.
var ErrUnavailable = errors.New("redis is unavailable")

func isAnswer(err error) bool {
	_, answered := errors.AsType[redis.Error](err)
	return answered
}

// classify tells an outage from a script that failed: only the first is worth sending again.
func classify(err error) error {
	states := []func(error) bool{
		redis.IsLoadingError, redis.IsReadOnlyError, redis.IsClusterDownError, redis.IsTryAgainError, redis.IsMasterDownError,
		redis.IsMaxClientsError, redis.IsAuthError, redis.IsPermissionError, redis.IsOOMError,
	}
	if !isAnswer(err) || slices.ContainsFunc(states, func(is func(error) bool) bool { return is(err) }) ||
		slices.ContainsFunc([]string{"BUSY", "MISCONF", "NOREPLICAS", "MOVED", "ASK"}, func(code string) bool { return redis.HasErrorPrefix(err, code) }) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return fmt.Errorf("redis: %w", err)
}
