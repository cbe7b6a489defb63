package lab

import (
	"context"
	"fmt"
	"slices"

	"lockstock/internal/config"
)

// MaxMoves is more than any game can last.
const MaxMoves = 32

// A turn is a move that was made, and the kind of command that it came to.
type turn struct {
	actor string
	kind  kind
}

// Play runs the reader's schedule on the mistake, from the start and on fresh data. Each entry names who moves next.
// Once the game is over, it also runs the schedule on the fix.
func (l Lesson) Play(ctx context.Context, settings config.Settings, schedule []string) (Game, error) {
	if err := l.checkSchedule(schedule); err != nil {
		return Game{}, err
	}
	var game Game
	var turns []turn
	err := l.inTheatre(ctx, settings, func(t theatre) {
		game.Broken = t.perform(theMistake, func(s *stage) {
			turns = nil
			for i, name := range schedule {
				if !slices.ContainsFunc(s.moves(), func(m Move) bool { return m.Actor == name && !m.Blocked }) {
					must(fmt.Errorf("%w: %s cannot make move %d", ErrBadSchedule, name, i+1))
				}
				turns = append(turns, turn{name, s.takeTurn(name)})
			}
			game.Moves = s.moves()
		})
		if game.Over = len(game.Moves) == 0; game.Over {
			game.Fixed = new(t.perform(theFix, func(s *stage) { s.replay(turns) }, (*stage).finishAll))
		}
	})
	if err != nil {
		return Game{}, err
	}
	return game, nil
}

func (l Lesson) checkSchedule(schedule []string) error {
	if !l.Playable {
		return fmt.Errorf("%w: %s has a fixed one", ErrBadSchedule, l.ID)
	}
	if len(schedule) > MaxMoves {
		return fmt.Errorf("%w: it has more than %d moves", ErrBadSchedule, MaxMoves)
	}
	for _, name := range schedule {
		if name != Clock && !slices.ContainsFunc(l.cast, func(r role) bool { return r.Name == name }) {
			return fmt.Errorf("%w: %s has no actor %.40q", ErrBadSchedule, l.ID, name)
		}
	}
	return nil
}

// moves lists what each actor would do next, or nothing once the harm is done or everyone has finished.
func (s *stage) moves() []Move {
	moves := []Move{}
	if _, holds := s.lesson.condition.check(s.run); !holds {
		return moves
	}
	for _, a := range s.actors {
		if s.isBlocked(a) {
			moves = append(moves, Move{Actor: a.Name, Command: s.run.lastStepOf(a.Name).Command, Blocked: true})
		} else if next := s.nextCall(a); next != nil {
			moves = append(moves, Move{Actor: a.Name, Command: s.abridge(next.command)})
		}
	}
	if len(moves) > 0 && slices.ContainsFunc(s.run.now().Locks, func(l Lock) bool { return l.Expires }) {
		moves = append(moves, Move{Actor: Clock, Command: s.leasePasses()})
	}
	return moves
}

// takeTurn moves an actor through its next command that another could come between.
func (s *stage) takeTurn(name string) kind {
	if name == Clock {
		s.outliveLeases()
		return expiry
	}
	a := s.actor(name)
	s.advance(a, func(step Step) bool { return step.kind.isMove() })
	made := s.run.lastStepOf(name).kind
	s.followThrough(a)
	return made
}

// replay brings each actor to the same point in its work as the reader did, as far as the guards let it.
// The fix sends other commands than the mistake, so turns are matched by their kind and not by their number.
func (s *stage) replay(turns []turn) {
	for _, t := range turns {
		switch {
		case t.actor == Clock:
			s.outliveLeases()
		case t.kind == checkOwner: // in the fix, that is a part of unlock
		case !slices.ContainsFunc(s.run.Steps, by(t.actor, did(t.kind))):
			s.through(t.actor, t.kind)
			s.followThrough(s.actor(t.actor))
		}
	}
}

// followThrough sends the commands that merely complete a move, such as an INSERT and its COMMIT.
func (s *stage) followThrough(a *actor) {
	for s.canMove(a) && s.nextCall(a).kind.completesMove() {
		s.step(a)
	}
}
