package lab

import (
	"slices"
	"strings"
)

// A guard is a protection, and the signs by which a trace shows it at work, in the order in which they come.
// A fix that holds by luck, or thanks to some other protection, does not show them.
type guard struct {
	name  string
	signs []sign
}

type sign func(Step) bool

func stoppedBy(name string, signs ...sign) []guard { return []guard{{name, signs}} }

// find returns the step that shows the last sign.
func (g guard) find(steps []Step) (at int, acted bool) {
	at = -1
	for _, s := range g.signs {
		i := slices.IndexFunc(steps[at+1:], s)
		if i < 0 {
			return 0, false
		}
		at += 1 + i
	}
	return at, true
}

// did matches a command of a kind. Asking for a lock counts only when it is granted.
func did(k kind) sign {
	return func(s Step) bool { return s.kind == k && (k != takeLock || !s.refused) }
}

func refused(k kind) sign  { return func(s Step) bool { return s.kind == k && s.refused } }
func accepted(k kind) sign { return func(s Step) bool { return s.kind == k && !s.refused } }
func told(what string) sign {
	return func(s Step) bool { return s.kind == answer && s.Result == what }
}

func by(actor string, also sign) sign {
	return func(s Step) bool { return s.Actor == actor && also(s) }
}

func saying(words string, also sign) sign {
	return func(s Step) bool { return strings.Contains(s.Command, words) && also(s) }
}

// keptOut matches an actor who is made to wait while a lock is held in that place.
func keptOut(where string) sign {
	return func(s Step) bool {
		return s.Blocked && slices.ContainsFunc(s.State.Locks, func(l Lock) bool { return l.Where == where })
	}
}
