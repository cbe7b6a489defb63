package lab

import (
	"slices"
)

// These are the words in which a lesson writes its schedule. Each moves one actor, and stops early if
// that actor is blocked or has finished, which is how one schedule can go two ways.

// through moves an actor up to and including its next command of a kind.
func (s *stage) through(name string, k kind) { s.advance(s.actor(name), did(k)) }

// before moves an actor until its next command is of a kind.
func (s *stage) before(name string, k kind) {
	for a := s.actor(name); s.canMove(a) && s.nextCall(a).kind != k; {
		s.step(a)
	}
}

// finish moves an actor to its end.
func (s *stage) finish(name string) { s.advance(s.actor(name), func(Step) bool { return false }) }

// crash ends an actor where it stands. It sends nothing more, and its open transaction is rolled back.
func (s *stage) crash(name string) {
	a := s.actor(name)
	if a.unplug != nil {
		a.unplug()
	}
	a.stop()
	s.record(Step{Actor: name, Command: "the process crashes", Result: "it sends nothing more", kind: crash})
	s.collectInFlight()
}

// finishAll goes on until nobody can move.
func (s *stage) finishAll() {
	for {
		i := slices.IndexFunc(s.actors, s.canMove)
		if i < 0 {
			return
		}
		s.finish(s.actors[i].Name)
	}
}

func (s *stage) advance(a *actor, until func(Step) bool) {
	for s.canMove(a) {
		if until(s.step(a)) {
			return
		}
	}
}

// bothReadFirst is the schedule behind most overselling.
func bothReadFirst(s *stage) {
	s.through("alice", read)
	s.through("bob", read)
	s.finish("alice")
	s.finish("bob")
}

// holderCrashes leaves a lock to a dead holder for a whole lease.
func holderCrashes(s *stage) {
	s.through("alice", takeLock)
	s.crash("alice")
	s.outliveLeases()
	s.finish("bob")
}
