// Package lab teaches by breaking things for real.
//
// A lesson runs one schedule twice: on a mistake, where harm is done, and on the shipping code, where it is not.
// Its actors send real commands, and are paused from outside before each, so a schedule has one outcome however
// busy the machine is. The verdict is computed from what the servers then hold.
//
// Everything happens in a scratch shop, which is removed however the run ends. A run that the machine
// slowed enough for one of the service's own timeouts to matter is thrown away, and made again.
//
// To add a lesson, copy a lesson_*.go file and name it in [Lessons].
package lab

import (
	"errors"
	"fmt"
	"strings"
	"time"
)

// Lessons lists the lessons in the order in which to take them.
func Lessons() []Lesson {
	return []Lesson{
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
}

// The ways in which a caller can ask for the wrong thing.
var (
	ErrUnknownLesson = errors.New("there is no such lesson")
	ErrBadStrategy   = errors.New("cannot use that strategy")
	ErrBadSchedule   = errors.New("cannot play that schedule")
)

// Find returns a lesson by its ID. Its error lists them all.
func Find(id string) (Lesson, error) {
	var ids []string
	for _, lesson := range Lessons() {
		if lesson.ID == id {
			return lesson, nil
		}
		ids = append(ids, lesson.ID)
	}
	return Lesson{}, fmt.Errorf("%w as %.40q: choose from %s", ErrUnknownLesson, id, strings.Join(ids, ", "))
}

// Lesson is one mistake and its fix. Its prose is plain text.
type Lesson struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Term     string `json:"term,omitzero"` // in English and in Chinese
	Question string `json:"question"`
	Mistake  string `json:"mistake"`
	Harm     string `json:"harm"`
	Fix      string `json:"fix"`
	Why      string `json:"why"`
	Cost     string `json:"cost"`

	Needs       Server `json:"needs,omitzero"`
	Playable    bool   `json:"playable"`     // the reader can be the scheduler
	AnyStrategy bool   `json:"any_strategy"` // the reader can choose the fix

	stock     units
	prepare   func(*stage) // anything else that the story starts with
	cast      []role
	schedule  func(*stage) // whoever can still move afterwards runs to the end
	condition condition

	strategy string  // the one that the fix runs with, if not the default
	guards   []guard // one of them must be seen to act in the fixed run
	source   declaration

	lease     time.Duration // of a lock, if not usualLease
	notes     func(*stage) []string
	unhurried bool // it waits for a server's own timers, and none of the shop's is running
}

// Server is one that no embedded engine can stand in for.
type Server string

// The servers that a lesson can need.
const (
	MySQL     Server = "MySQL"
	RabbitMQ  Server = "RabbitMQ"
	ZooKeeper Server = "ZooKeeper"
)

// units are counts by SKU.
type units map[string]int64
