package apptest

import (
	"maps"
	"sync"
	"testing"
)

// Crowd makes n calls at the same moment, and returns their answers.
func Crowd(n int, call func(i int) Answer) Answers {
	answers, start := make(Answers, n), make(chan struct{})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			<-start
			answers[i] = call(i)
		})
	}
	close(start)
	calls.Wait()
	return answers
}

// Answers are what a crowd was told.
type Answers []Answer

// Tally counts answers by [Answer.Outcome].
type Tally map[string]int

// Tally counts the answers.
func (answers Answers) Tally() Tally {
	tally := Tally{}
	for _, answer := range answers {
		tally[answer.Outcome()]++
	}
	return tally
}

// Want fails the test unless the answers come to exactly this tally.
func (answers Answers) Want(tb testing.TB, want Tally) Answers {
	tb.Helper()
	if got := answers.Tally(); !maps.Equal(got, want) {
		tb.Errorf("got %v, want %v", got, want)
	}
	return answers
}
