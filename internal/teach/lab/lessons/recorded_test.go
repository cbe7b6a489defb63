package lessons

import (
	"bytes"
	"encoding/json"
	"encoding/json/jsontext"
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/words"
	"lockstock/test/support/testenv"
)

var update = flag.Bool("update", false, "write the recordings anew")

func compareWithRecording(t *testing.T, live lab.Result, strategy string) {
	live.Source, live.Broken.Code, live.Fixed.Code = lab.Source{}, nil, nil
	if *update {
		var text bytes.Buffer
		testenv.Must(t, words.WritePortableJSON(&text, live, jsontext.WithIndent(" ")))
		testenv.Must(t, os.WriteFile(lab.RecordingFile(live.ID, strategy), text.Bytes(), 0o644))
		return
	}
	text, err := recordings.ReadFile(lab.RecordingFile(live.ID, strategy))
	testenv.Must(t, err)
	var recorded lab.Result
	testenv.Must(t, json.Unmarshal(text, &recorded))
	if diff := cmp.Diff(recorded, live, cmpopts.IgnoreFields(lab.Step{}, "Kind", "Detail", "Refused", "Lock")); diff != "" {
		t.Errorf("the recording is not what runs; if that is meant, run: scripts/test ./internal/teach/lab/lessons -run RealServers -update\n%s", diff)
	}
}

func TestALessonWithoutItsServerShowsARecording(t *testing.T) {
	recorded := 0
	for _, want := range expectations() {
		if want.needs(t) == "" {
			continue
		}
		recorded++
		result, err := mustFind(t, want.id).Run(t.Context(), embedded(t), want.strategy)
		testenv.Must(t, err)
		if !result.Recorded || !strings.Contains(result.Skipped.String(), "scripts/stack up "+strings.ToLower(string(want.needs(t)))) {
			t.Errorf("%s is recorded: %v, and says %q", want.id, result.Recorded, result.Skipped)
		}
		want.check(t, result)
	}
	if files, err := recordings.ReadDir("recorded"); err != nil || len(files) != recorded {
		t.Errorf("there are %d recordings for %d lessons: %v", len(files), recorded, err)
	}
}
