package exercises_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// stopACheck sends the signal to a check whose program has started a child, and waits until all have gone.
func stopACheck(t *testing.T, signal os.Signal, flags ...string) (status int) {
	pids := filepath.Join(t.TempDir(), "pids")
	args := append(append([]string{"lab", "check", "last-mug", "--timeout", "60s"}, flags...), "--")
	cmd := apptest.Command(t, nil, append(args, raw(t, "keeps-a-child", pids)...)...)
	testenv.Must(t, cmd.Start())
	testenv.Eventually(t, "the program has a child", func() bool { _, err := os.Stat(pids); return err == nil })
	testenv.Must(t, cmd.Process.Signal(signal))
	_ = cmd.Wait() // the caller looks at the status
	for pid := range strings.FieldsSeq(apptest.ReadFile(t, pids)) {
		testenv.Eventually(t, "process "+pid+" has ended", func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
	return cmd.ProcessState.ExitCode()
}

func TestCtrlCLeavesNoProcessAndGivesNoVerdict(t *testing.T) {
	if status := stopACheck(t, os.Interrupt); status != 2 {
		t.Errorf("the exit status is %d", status)
	}
}

func TestAKilledCheckLeavesNothingInTheWayOfTheNext(t *testing.T) {
	flags := []string{"--mysql", testenv.ExercisesMySQL(t)}
	stopACheck(t, os.Kill, flags...)
	wantOutcome(t, judge(t, "last-mug", flags, onLibrary(t, "answers.py", "conditional")...), "pass")
}
