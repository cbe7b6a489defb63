package web

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"lockstock/internal/config"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/lessons"
)

// Each actor of a lesson is an instance with pools of its own, so a few lessons use much of a server's connections.
const maxLessonsAtOnce = 3

func newLessonTurns() turns {
	return turns{make(chan struct{}, maxLessonsAtOnce), 15 * time.Second, "Too many lessons are running. Try again in a moment."}
}

type matrixView struct {
	Lessons []lab.Lesson
	Unknown string // the lesson that was asked for, if there is none of that name
}

type lessonView struct {
	lab.Lesson
	Number, Of     int
	Previous, Next *lab.Lesson
	Strategies     []string
}

func lessonPage() http.HandlerFunc {
	all, found, unknown := lessons.All(), newLayout[lessonView]("lesson"), newLayout[matrixView]("matrix")
	at := func(i int) *lab.Lesson {
		if i < 0 || i >= len(all) {
			return nil
		}
		return &all[i]
	}
	return func(w http.ResponseWriter, r *http.Request) {
		i := slices.IndexFunc(all, func(l lab.Lesson) bool { return l.ID == r.PathValue("id") })
		if i < 0 {
			unknown.show(w, http.StatusNotFound, matrixView{all, r.PathValue("id")})
			return
		}
		found.show(w, http.StatusOK, lessonView{all[i], i + 1, len(all), at(i - 1), at(i + 1), config.Strategies()})
	}
}

type lessonRequest struct {
	Lesson   string `json:"lesson"`
	Strategy string `json:"strategy"`
}

func (s *site) runLesson(ctx context.Context, q lessonRequest) (lab.Result, error) {
	return inLab(ctx, s, q.Lesson, func(l lab.Lesson) (lab.Result, error) { return l.Run(ctx, s.Lab, q.Strategy) })
}

type gameRequest struct {
	Lesson string   `json:"lesson"`
	Moves  []string `json:"moves"`
}

// A position carries the source as a result does, since a link can lead straight into a game.
type position struct {
	lab.Game
	Source lab.Source `json:"source"`
}

func (s *site) play(ctx context.Context, q gameRequest) (position, error) {
	return inLab(ctx, s, q.Lesson, func(l lab.Lesson) (position, error) {
		game, playErr := l.Play(ctx, s.Lab, q.Moves)
		source, sourceErr := l.Source()
		return position{game, source}, errors.Join(playErr, sourceErr)
	})
}

// inLab runs something on a lesson when its turn comes, and tells the caller's mistakes from the lab's troubles.
func inLab[T any](ctx context.Context, s *site, id string, run func(lab.Lesson) (T, error)) (outcome T, err error) {
	lesson, err := lessons.Find(id)
	if err != nil {
		return outcome, notFound(err.Error())
	}
	done, err := s.lessons.take(ctx)
	if err != nil {
		return outcome, err
	}
	defer done()
	if outcome, err = run(lesson); errors.Is(err, lab.ErrBadStrategy) || errors.Is(err, lab.ErrBadSchedule) {
		err = invalid(err.Error())
	}
	return outcome, err
}
