package lab

import (
	"encoding/json"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lockstock/test/support/testenv"
)

var update = flag.Bool("update", false, "write the recordings anew")

func holdAgainstRecording(t *testing.T, live Result, strategy string) {
	live.Source = Source{}
	if *update {
		text, err := json.MarshalIndent(live, "", " ")
		testenv.Must(t, err)
		testenv.Must(t, os.WriteFile(recordingFile(live.ID, strategy), append(text, '\n'), 0o644))
		return
	}
	recorded, err := recording(live.ID, strategy)
	testenv.Must(t, err)
	if diff := cmp.Diff(recorded, live, cmpopts.IgnoreUnexported(Step{})); diff != "" {
		t.Errorf("the recording is not what runs; if that is meant, run: scripts/test ./internal/teach/lab -run RealServers -update\n%s", diff)
	}
}

func TestALessonWithoutItsServerShowsARecording(t *testing.T) {
	recorded := 0
	for _, want := range syllabus() {
		lesson, err := mustFind(t, want.id).withStrategy(want.strategy)
		testenv.Must(t, err)
		if lesson.Needs == "" {
			continue
		}
		recorded++
		result, err := lesson.Run(t.Context(), embedded(t), want.strategy)
		testenv.Must(t, err)
		if !result.Recorded || !strings.Contains(result.Skipped, "scripts/stack up "+strings.ToLower(string(lesson.Needs))) {
			t.Errorf("%s is recorded: %v, and says %q", want.id, result.Recorded, result.Skipped)
		}
		want.check(t, result)
	}
	if files, err := recordings.ReadDir("recorded"); err != nil || len(files) != recorded {
		t.Errorf("there are %d recordings for %d lessons: %v", len(files), recorded, err)
	}
}
