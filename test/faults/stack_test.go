//go:build linux

package faults

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

var keptStack = flag.String("stack", "", "the STACK_DIR of a stack, made with STACK_MYSQL_BINLOG=1, that may be wrecked, instead of a new one")

// A stack is servers that scripts/stack runs for one test, which is free to kill and wipe them.
type stack struct {
	dir  string
	port int // the first of its ports, or 0 if dir remembers it
	// binlog gives its database servers a binary log and an admin.
	binlog bool
	// The primary is the one of the two that takes writes between faults.
	primary, replica *sqlServer
	// cluster is set if it has replicated engines, in place of those two.
	cluster *cluster
}

// ownStack starts the servers, and points testenv at them.
func ownStack(t *testing.T) *stack {
	s := &stack{dir: *keptStack}
	if s.dir == "" {
		s = newStack(t)
	}
	s.primary, s.replica = s.upWithSpare(t, "redis", "rabbitmq", "zookeeper")
	s.replica.follow(s.primary)
	s.primary.follow(s.replica) // for the time after a switchover
	s.replica.exec("SET GLOBAL read_only = ON")
	return s
}

// upWithSpare starts two database servers with binary logs, and any others, and points testenv at them.
func (s *stack) upWithSpare(t *testing.T, others ...string) (first, spare *sqlServer) {
	s.binlog = true
	variables := s.up(t, append(others, "mysql", "mysql-spare")...)
	for name, value := range variables {
		t.Setenv(name, value)
	}
	return administer(t, variables["LOCKSTOCK_TEST_MYSQL_ADMIN"]), administer(t, variables["LOCKSTOCK_TEST_MYSQL_SPARE_ADMIN"])
}

// up starts servers, and returns the variables that lead to them.
func (s *stack) up(t *testing.T, servers ...string) map[string]string {
	s.run(t, append([]string{"up"}, servers...)...)
	variables := map[string]string{}
	for _, export := range regexp.MustCompile(`export (\w+)='(.*)'`).FindAllStringSubmatch(s.run(t, "env"), -1) {
		variables[export[1]] = export[2]
	}
	return variables
}

// newStack starts nothing yet.
func newStack(t *testing.T) *stack {
	if os.Getenv("LOCKSTOCK_TEST_STRICT") == "" {
		testenv.MySQL(t) // where no server is configured, none need be installed
	}
	dir, err := os.MkdirTemp("", "lockstock-faults-")
	testenv.Must(t, err)
	s := &stack{dir: dir, port: claimPorts(t)}

	// The janitor waits for its input to close, so it cleans up even after a test that was killed.
	janitor := exec.Command("sh", "-c", `read -r _; "$0" down && rm -rf "$STACK_DIR"`, stackScript())
	janitor.Env, janitor.SysProcAttr = s.environment(), &syscall.SysProcAttr{Setsid: true}
	input, err := janitor.StdinPipe()
	testenv.Must(t, errors.Join(err, janitor.Start()))
	t.Cleanup(func() { testenv.Must(t, errors.Join(input.Close(), janitor.Wait())) })
	return s
}

// claimPorts holds the last port of a block, which no server here uses, so that runs side by side get different blocks.
func claimPorts(t *testing.T) (first int) {
	const block = 2*relayOffset + 1
	for first = 26000; first < 29000; first += block {
		if claim, err := net.Listen("tcp", loopback(first+block-1)); err == nil {
			t.Cleanup(func() { _ = claim.Close() })
			return first
		}
	}
	t.Fatal("no block of ports is free between 26000 and 29000")
	return 0
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func stackScript() string { return filepath.Join(apptest.Root(), "scripts", "stack") }

// environment passes on the choice of versions, and not the place of the stack that other tests share.
func (s *stack) environment() []string {
	variables := testenv.Environ("STACK_PORT=", "STACK_MYSQL_BINLOG=", "STACK_RELAY_OFFSET=")
	if s.cluster != nil {
		variables = append(variables, fmt.Sprint("STACK_RELAY_OFFSET=", relayOffset))
	}
	if s.binlog {
		variables = append(variables, "STACK_MYSQL_BINLOG=1")
	}
	if s.port != 0 {
		variables = append(variables, fmt.Sprint("STACK_PORT=", s.port))
	}
	const (
		// An Erlang VM that spins while it waits is slow to start on a busy machine, and rabbitmqctl is one.
		noSpinning = "+S 1 +sbwt none +sbwtdcpu none +sbwtdio none"
		// RabbitMQ waits three minutes before it repeats a dead-lettering that got no answer. Most rounds have no sweep to cover for that.
		promptRetry = "-rabbit dead_letter_worker_publisher_confirm_timeout 2000"
	)
	return append(variables, "STACK_DIR="+s.dir, "ERL_FLAGS="+noSpinning+" "+promptRetry)
}

func (s *stack) command(stderr io.Writer, args ...string) *exec.Cmd {
	cmd := exec.Command(stackScript(), args...)
	cmd.Env, cmd.Stderr = s.environment(), stderr
	return cmd
}

func (s *stack) run(t *testing.T, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	stdout, err := s.command(&stderr, args...).Output()
	if err != nil {
		t.Fatalf("scripts/stack %s: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(stdout))
}

// pids are those of a server's processes, member by member.
func (s *stack) pids(t *testing.T, server string) []int {
	t.Helper()
	return parsePIDs(t, s.run(t, "pid", server))
}

func parsePIDs(t *testing.T, lines string) (pids []int) {
	for line := range strings.FieldsSeq(lines) {
		pid, err := strconv.Atoi(line)
		testenv.Must(t, err)
		pids = append(pids, pid)
	}
	return pids
}

func (s *stack) kill(t *testing.T, server string) {
	t.Helper()
	killAll(t, s.pids(t, server)...)
}

// killAll is kill -9. It returns when the processes have let go of their ports and files.
func killAll(t *testing.T, pids ...int) {
	t.Helper()
	signalAll(t, syscall.SIGKILL, pids...)
	for _, pid := range pids {
		testenv.Eventually(t, fmt.Sprint("process ", pid, " has died"), func() bool {
			status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
			return err != nil || strings.Contains(string(status), "(zombie)") && strings.Contains(string(status), "Threads:\t1\n")
		})
	}
}

func signalAll(t *testing.T, signal syscall.Signal, pids ...int) {
	t.Helper()
	for _, pid := range pids {
		testenv.Must(t, syscall.Kill(pid, signal))
	}
}
