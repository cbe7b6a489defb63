package lab

import (
	"testing"

	"lockstock/internal/config"
	"lockstock/test/support/testenv"
)

func TestARunThatWasTooSlowIsMadeAgain(t *testing.T) {
	attempts := 0
	answer := func(*Actor) string { return "done" }
	lesson := Lesson{
		Roles:     []Role{{Name: "alice", Mistake: answer, Fix: answer}},
		Condition: Condition{Check: func(Run) (string, bool) { return "", true }},
		Schedule: func(s *Scheduler) {
			if attempts++; attempts == 1 {
				s.nextCall(s.actor("alice"))
				s.began = s.began.Add(-maxRunTime)
			}
		},
	}
	result, err := lesson.Run(t.Context(), config.Defaults(), "")
	testenv.Must(t, err)
	if attempts < 3 || len(result.Broken.Steps) != 1 {
		t.Errorf("%d attempts for two runs, and the first has the steps %v", attempts, result.Broken.Steps)
	}
}
