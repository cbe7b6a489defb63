package lock

import "errors"

var (
	// ErrBusy says that the backend answered, and the lock stayed another's for
	// as long as the caller would wait.
	ErrBusy = errors.New("held by another")

	// ErrLost says that a lock can no longer be trusted: another may hold it.
	ErrLost = errors.New("lost")

	// ErrNoShared says that the backend has exclusive locks only.
	ErrNoShared = errors.New("this backend has no shared locks")

	// ErrUpgrade refuses an exclusive lock to the holder of a shared one on the
	// same name, who would wait for itself.
	ErrUpgrade = errors.New("a shared hold cannot become exclusive")

	// ErrInvalidName refuses a name that [CheckName] does not accept.
	ErrInvalidName = errors.New("invalid lock name")
)
