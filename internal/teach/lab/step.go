package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// The service waits a second for a lock, and retries a conflict for two. A take in which an actor comes near either is
// thrown away, whatever its outcome, so that no verdict is the work of a timeout.
const (
	maxBlocked = 900 * time.Millisecond
	maxAtWork  = 1900 * time.Millisecond
)

// These end a lesson that has gone wrong.
const (
	maxSteps   = 200
	maxSilence = 30 * time.Second
)

var errTooSlow = errors.New("the machine or a server is too busy to keep to the schedule")

func (s *stage) canMove(a *actor) bool { return !s.isBlocked(a) && s.nextCall(a) != nil }

func (s *stage) isBlocked(a *actor) bool {
	return a.inFlight != nil || a.blocked != nil && a.blocked()
}

// nextCall returns the command that the actor is about to send, or nil if it has finished.
func (s *stage) nextCall(a *actor) *call {
	if a.next != nil || a.ctx.Err() != nil {
		return a.next
	}
	if !a.started {
		a.start()
	}
	select {
	case a.next = <-a.calls:
	case <-a.done:
		if a.err != nil {
			s.checkPace(a, true)
			must(fmt.Errorf("%s: %w", a.Name, a.err))
		}
	case <-s.ctx.Done():
		must(s.ctx.Err())
	case <-time.After(maxSilence):
		must(fmt.Errorf("%s has neither sent a command nor finished", a.Name))
	}
	return a.next
}

// step lets one command go, and records it with its answer.
func (s *stage) step(a *actor) Step {
	c := s.nextCall(a)
	if holder := s.rowHolder(a, c); holder != "" {
		return s.waitForRows(a, c, holder)
	}
	if slices.ContainsFunc(s.actors, func(b *actor) bool { return b.inFlight != nil && len(b.inFlight.replied) > 0 }) {
		must(errTooSlow) // it has given up waiting
	}
	a.next = nil
	close(c.proceed)
	r := s.awaitReply(a, c)
	if r.unseen && s.nextCall(a) != nil {
		return s.step(a)
	}
	step := s.recordReply(a, c, c.command, r)
	s.collectInFlight()
	return step
}

func (s *stage) awaitReply(a *actor, c *call) (r reply) {
	select {
	case r = <-c.replied:
		// A Redis lock that is granted is good however late it is collected.
		_, granted := a.holds.Load(c.lock)
		s.checkPace(a, !granted && !r.unseen)
	case <-s.ctx.Done():
		must(s.ctx.Err())
	case <-time.After(maxSilence):
		must(fmt.Errorf("%s got no answer to %s", a.Name, s.abridge(c.command)))
	}
	return r
}

func (s *stage) checkPace(a *actor, mayHaveGivenUp bool) {
	waitedLong := mayHaveGivenUp && a.blocked != nil && time.Since(a.blockedSince) > maxBlocked
	if !s.lesson.unhurried && (waitedLong || time.Since(s.began)-a.startedAfter > maxAtWork) {
		must(errTooSlow)
	}
}

func (s *stage) recordReply(a *actor, c *call, command string, r reply) Step {
	a.holdsRows = (a.holdsRows || c.locksRows) && c.kind != commit && c.kind != rollback
	step := s.record(Step{Actor: a.Name, Command: command, Result: r.result, kind: c.kind, refused: r.refused, lock: c.lock})

	a.blocked, a.blockedSince = r.blocked, time.Now()
	if held, found := step.State.lock(c.lock); found && c.kind == takeLock && r.refused {
		a.blocked = func() bool { return slices.Contains(s.run.now().Locks, held) }
		step.Result += ", held by " + held.Holder
	}
	step.Blocked = a.blocked != nil
	return *step
}

func (s *stage) record(step Step) *Step {
	if len(s.run.Steps) == maxSteps {
		must(fmt.Errorf("it has not ended after %d steps", maxSteps))
	}
	step.Command, step.Result, step.State = s.abridge(step.Command), s.abridge(step.Result), s.observe()
	s.run.Steps = append(s.run.Steps, step)
	return &s.run.Steps[len(s.run.Steps)-1]
}

// rowHolder names the other actor whose transaction was seen to hold what the call needs.
func (s *stage) rowHolder(a *actor, c *call) string {
	for _, held := range s.run.now().Locks {
		sku, isRow := strings.CutPrefix(held.Name, rowLock)
		needed := held.Name == databaseLock || isRow && strings.Contains(c.command, "'"+sku+"'")
		if c.locksRows && needed && held.Holder != a.Name {
			return held.Holder
		}
	}
	return ""
}

// waitForRows sends a statement that the database will keep waiting. A second waiter is held back
// instead, since which of the two the database would wake first is not ours to schedule.
func (s *stage) waitForRows(a *actor, c *call, holder string) Step {
	a.blocked, a.blockedSince = func() bool { return s.rowHolder(a, c) != "" }, time.Now()
	if !slices.ContainsFunc(s.actors, func(b *actor) bool { return b.inFlight != nil }) {
		a.next, a.inFlight = nil, c
		close(c.proceed)
	}
	return *s.record(Step{Actor: a.Name, Command: c.command, Result: "waits, locked by " + holder, Blocked: true, kind: waitForRows})
}

// collectInFlight records the answer to a waiting statement as soon as its way is clear.
func (s *stage) collectInFlight() {
	for _, a := range s.actors {
		if c := a.inFlight; c != nil && !a.blocked() {
			a.inFlight = nil
			verb, _, _ := strings.Cut(c.command, " ")
			s.recordReply(a, c, "(the "+verb+" returns)", s.awaitReply(a, c))
		}
	}
}
