package lab

import (
	"slices"

	"lockstock/internal/teach/lab/tap"
	"lockstock/internal/teach/words"
)

// These are the words in which a lesson writes its schedule. Each moves one actor, and stops early if
// that actor is blocked or has finished, which is how one schedule can go two ways.

// Through moves an actor up to and including its next command of a kind.
func (s *Scheduler) Through(name string, k tap.Kind) {
	s.advance(s.actor(name), func(step Step) bool { return step.Did(k) })
}

// Before moves an actor until its next command is of a kind.
func (s *Scheduler) Before(name string, k tap.Kind) {
	for a := s.actor(name); s.canMove(a) && s.nextCall(a).Kind != k; {
		s.step(a)
	}
}

// Finish moves an actor to its end.
func (s *Scheduler) Finish(name string) { s.advance(s.actor(name), func(Step) bool { return false }) }

// Crash ends an actor where it stands. It sends nothing more, and its open transaction is rolled back.
func (s *Scheduler) Crash(name string) {
	a := s.actor(name)
	step := Step{Actor: name, Command: words.Say("step.crash"), Result: words.Say("step.crashed"), Kind: tap.Crash}
	if s.canMove(a) {
		step.Origin = a.next.origin
	}
	if a.disconnect != nil && s.lesson.WaitsForTimers { // otherwise its session lasts until ExpireLeases
		s.Record(step) // first, since its session starts to run out with the connection
		a.disconnect()
		a.stop()
	} else {
		a.stop()
		s.Record(step)
	}
	s.collectInFlight()
}

// finishAll goes on until nobody can move.
func (s *Scheduler) finishAll() {
	for {
		i := slices.IndexFunc(s.actors, s.canMove)
		if i < 0 {
			return
		}
		s.Finish(s.actors[i].Name)
	}
}

func (s *Scheduler) advance(a *Actor, until func(Step) bool) {
	for s.canMove(a) {
		if until(s.step(a)) {
			return
		}
	}
}
