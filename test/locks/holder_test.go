//go:build unix

package locks

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

const (
	lease    = 2 * time.Second
	lockName = "jobs/夜间"
)

func backends() []string { return []string{"redis", "lockrow", "zookeeper"} }

// A site runs `lockstock lock` on one backend, with locks of its own.
type site struct {
	t        *testing.T
	name     string
	settings []string
	flags    []string
}

func newSite(t *testing.T, backend string) site {
	s := site{t, lockName, []string{"LOCKSTOCK_NAMESPACE=" + testenv.Name(), "LOCKSTOCK_LOCK_TTL=" + lease.String()}, []string{"lock", "--backend", backend}}
	switch backend {
	case "redis":
		return s.with("LOCKSTOCK_REDIS_URL=" + testenv.Redis(t))
	case "lockrow":
		return s.with("LOCKSTOCK_MYSQL_DSN=" + apptest.NewDatabase(t))
	default:
		return s.with("LOCKSTOCK_ZOOKEEPER=" + strings.Join(testenv.ZooKeeper(t), ","))
	}
}

func onEachBackend(t *testing.T, test func(*testing.T, site)) {
	t.Parallel()
	for _, backend := range backends() {
		t.Run(backend, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, backend))
		})
	}
}

func (s site) with(settings ...string) site {
	s.settings = slices.Concat(s.settings, settings)
	return s
}

func (s site) flagged(flags ...string) site {
	s.flags = slices.Concat(s.flags, flags)
	return s
}

func (s site) args(command ...string) []string {
	return slices.Concat(s.flags, []string{s.name, "--"}, command)
}

func (s site) run(command ...string) apptest.Result {
	return apptest.Run(s.t, s.settings, s.args(command...)...)
}

// wantLock fails the test unless one try for the lock ends with this status.
func (s site) wantLock(status int) {
	s.t.Helper()
	if result := s.flagged("--wait", "0s").run("true"); result.Status != status {
		s.t.Errorf("trying the lock gave %+v, want status %d", result, status)
	}
}

// A holder is a `lockstock lock` in the background. Everything that it starts
// shares one pipe for its output, whose end therefore shows that all have gone.
type holder struct {
	t      *testing.T
	cmd    *exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
}

// start has a shell script run under the lock.
func (s site) start(script string) *holder {
	cmd := apptest.Command(s.t, s.settings, s.args("sh", "-c", script)...)
	output, into, err := os.Pipe()
	testenv.Must(s.t, err)
	s.t.Cleanup(func() { output.Close() })
	defer into.Close()
	testenv.Must(s.t, output.SetDeadline(time.Now().Add(time.Minute)))
	cmd.Stdout, cmd.Stderr = into, into
	input, err := cmd.StdinPipe()
	testenv.Must(s.t, err)
	testenv.Must(s.t, cmd.Start())
	return &holder{s.t, cmd, input, bufio.NewReader(output)}
}

// hold returns once a script has the lock and has said "ready".
func (s site) hold(script string) *holder {
	s.t.Helper()
	h := s.start(script)
	h.expect("ready")
	return h
}

// untilToldToEnd is a script that ends when its input is closed.
const untilToldToEnd = "echo ready; cat"

func (h *holder) expect(want string) {
	h.t.Helper()
	if line, err := h.output.ReadString('\n'); line != want+"\n" {
		h.t.Fatalf("the holder said %q (%v), want %q", line, err, want)
	}
}

func (h *holder) signal(signal syscall.Signal) { testenv.Must(h.t, h.cmd.Process.Signal(signal)) }

// wantEnd waits until the holder and all that it started are gone.
func (h *holder) wantEnd(status int, says ...string) {
	h.t.Helper()
	rest, err := io.ReadAll(h.output)
	if err != nil {
		h.t.Fatalf("something is still running (%v), and said %q", err, rest)
	}
	_ = h.cmd.Wait() // judged by the status
	if got := h.cmd.ProcessState.ExitCode(); got != status {
		h.t.Errorf("the holder ended with %d, want %d, and said %q", got, status, rest)
	}
	for _, want := range says {
		if !strings.Contains(string(rest), want) {
			h.t.Errorf("the holder said %q, want %q in it", rest, want)
		}
	}
}

func (h *holder) finish() {
	h.t.Helper()
	testenv.Must(h.t, h.input.Close())
	h.wantEnd(0)
}

// freeze returns once every thread of a child process has stopped.
func freeze(t *testing.T, process *os.Process) {
	err := process.Signal(syscall.SIGSTOP)
	if err == nil {
		_, err = syscall.Wait4(process.Pid, nil, syscall.WUNTRACED, nil)
	}
	if err != nil {
		t.Error(err)
	}
}
