package web

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"lockstock/internal/shop"
	"lockstock/test/support/testenv"
)

func TestLessonsPastTheLimitWaitAndAreThenRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &site{lessons: newLessonTurns()}
		var done func()
		for range maxLessonsAtOnce {
			var err error
			done, err = s.lessons.take(t.Context())
			testenv.Must(t, err)
		}
		if _, err := s.runLesson(t.Context(), lessonRequest{Lesson: "no-lock"}); err == nil || problemOf(err).Code != shop.Busy {
			t.Errorf("got %v, want busy", err)
		}

		gone, leave := context.WithCancel(t.Context())
		leave()
		if _, err := s.play(gone, gameRequest{Lesson: "no-lock"}); !errors.Is(err, context.Canceled) {
			t.Errorf("for a page that has gone: got %v", err)
		}

		go done()
		_, err := s.lessons.take(t.Context())
		testenv.Must(t, err)
	})
}
