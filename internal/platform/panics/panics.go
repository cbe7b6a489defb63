// Package panics turns a panic into an error, so that a bug fails one piece of work and not the process.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Catch returns work's error, or its panic with the stack.
func Catch(work func() error) (err error) {
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("panic: %v\n%s", reason, debug.Stack())
		}
	}()
	return work()
}
