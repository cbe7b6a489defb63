// Package deploy tests the ways in which Lockstock reaches a user: the compose file, go install,
// the release archives and scripts/stack. None of it needs a Docker engine.
package deploy

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// A shell runs programs in one folder, as a user would who has set only the given variables of ours.
type shell struct {
	dir string
	env []string
}

func (s shell) with(env ...string) shell { return shell{s.dir, slices.Concat(s.env, env)} }

func (s shell) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = s.dir
	cmd.Env = append(testenv.Environ("STACK_", "COMPOSE_", "PWD="), s.env...)
	return cmd
}

// try returns what the program printed; an error includes its stderr.
func (s shell) try(program string, args ...string) (string, error) {
	cmd := s.command(program, args...)
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w\n%s%s", cmd, err, out, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (s shell) run(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := s.try(program, args...)
	testenv.Must(t, err)
	return out
}

// stop sends the signal that Docker sends, and expects a clean exit.
func stop(t *testing.T, p *apptest.Process) {
	t.Helper()
	p.Signal(syscall.SIGTERM)
	if status := p.Wait(); status != 0 {
		t.Errorf("exit status %d after SIGTERM:\n%s", status, p.Output())
	}
}

var oneMug = apptest.Units(1, "mug")
