package web

import (
	"errors"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lockstock/internal/config"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/lessons"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestAGameInAUsedSandboxIsTheSameAsInANewOne(t *testing.T) {
	apptest.OnEachEngine(t, func(t *testing.T, settings config.Settings) {
		lesson, err := lessons.Find("paused-holder")
		testenv.Must(t, err)
		pool := newSandboxPool(t.Context(), lesson, settings)
		leave := pool.enter()
		_, err = pool.play(t.Context(), []string{"alice", "alice"}) // it leaves a lock held
		testenv.Must(t, err)

		schedule := []string{"bob", "bob"}
		got, err := pool.play(t.Context(), schedule)
		testenv.Must(t, errors.Join(err, leave()))
		want, err := lesson.Play(t.Context(), settings, schedule)
		testenv.Must(t, err)
		if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(lab.Step{})); diff != "" {
			t.Error(diff)
		}
	})
}

func TestASandboxIsKeptOnlyWhileRequestsOverlap(t *testing.T) {
	scratch := t.TempDir()
	for _, name := range []string{"TMPDIR", "TMP"} {
		t.Setenv(name, scratch)
	}
	runner := newLabRunner(t.Context(), config.Defaults())
	play := func(wantErr bool, wantKept int, moves ...string) {
		t.Helper()
		if _, err := runner.play(t.Context(), gameRequest{"no-lock", moves}); (err != nil) != wantErr {
			t.Fatalf("%v: got the error %v", moves, err)
		}
		if kept, err := os.ReadDir(scratch); err != nil || len(kept) != wantKept {
			t.Errorf("after %v the scratch folder holds %v (%v), want %d shops", moves, kept, err, wantKept)
		}
	}

	leave := runner.sandboxes["no-lock"].enter()
	play(false, 1, "alice")
	play(false, 1, "bob")
	play(true, 0, "bob", "bob", "bob")
	play(false, 1, "bob", "bob")
	testenv.Must(t, leave())
	play(false, 0, "alice", "bob")
}
