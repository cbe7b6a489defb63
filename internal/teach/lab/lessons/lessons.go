// Package lessons holds the lab's lessons, one in each file. To add one, copy a file and name it in [All].
package lessons

import (
	"embed"
	"errors"
	"fmt"
	"strings"

	"lockstock/internal/teach/lab"
)

// recordings are real runs of the lessons that need a server. A test compares them with new runs,
// and writes them again when given -update.
//
//go:embed recorded/*.json
var recordings embed.FS

// ErrUnknown is what [Find] fails with.
var ErrUnknown = errors.New("there is no such lesson")

// All lists the lessons in the order in which to take them.
func All() []lab.Lesson {
	all := []lab.Lesson{
		noLock(),
		transactionOnly(),
		processMutex(),
		weakCondition(),
		staleSnapshot(),
		setnxExpire(),
		wrongUnlock(),
		reentrancy(),
		slowHolder(),
		pausedHolder(),
		unlockBeforeCommit(),
		lockRowCrash(),
		lockOrder(),
		zookeeperHerd(),
		doubleSubmit(),
		partialCart(),
		preDeduct(),
		lostMessage(),
		payVsCancel(),
		ttlHeadOfLine(),
	}
	for i := range all {
		all[i].Recordings = recordings
	}
	return all
}

// Find returns a lesson by its ID. Its error lists them all.
func Find(id string) (lab.Lesson, error) {
	var ids []string
	for _, lesson := range All() {
		if lesson.ID == id {
			return lesson, nil
		}
		ids = append(ids, lesson.ID)
	}
	return lab.Lesson{}, fmt.Errorf("%w as %.40q: choose from %s", ErrUnknown, id, strings.Join(ids, ", "))
}
