package lock

import (
	"fmt"
	"slices"
	"unicode/utf8"
)

// MaxNameBytes is the length of the longest name.
const MaxNameBytes = 300

// CheckName accepts any UTF-8 text of 1 to [MaxNameBytes] bytes. Names compare
// exactly, and no character has a special meaning.
func CheckName(name string) error {
	if len(name) == 0 || len(name) > MaxNameBytes {
		return fmt.Errorf("%w: it has %d bytes, and must have 1 to %d", ErrInvalidName, len(name), MaxNameBytes)
	}
	if !utf8.ValidString(name) {
		return fmt.Errorf("%w: %q is not UTF-8", ErrInvalidName, name)
	}
	return nil
}

// lockOrder sorts names and drops repeats. When everyone locks in one order,
// no two can each hold what the other waits for.
func lockOrder(names []string) ([]string, error) {
	if len(names) == 0 {
		return nil, fmt.Errorf("%w: none was given", ErrInvalidName)
	}
	for _, name := range names {
		if err := CheckName(name); err != nil {
			return nil, err
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), nil
}
