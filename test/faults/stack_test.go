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
	const block = 14
	for first = 25000; first < 25560; first += block {
		if claim, err := net.Listen("tcp", loopback(first+block-1)); err == nil {
			t.Cleanup(func() { _ = claim.Close() })
			return first
		}
	}
	t.Fatal("no block of ports is free between 25000 and 25560")
	return 0
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func stackScript() string { return filepath.Join(apptest.Root(), "scripts", "stack") }

// environment passes on the choice of versions, and not the place of the stack that other tests share.
func (s *stack) environment() []string {
	variables := testenv.Environ("STACK_PORT=", "STACK_MYSQL_BINLOG=")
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

func (s *stack) pid(t *testing.T, server string) int {
	t.Helper()
	pid, err := strconv.Atoi(s.run(t, "pid", server))
	testenv.Must(t, err)
	return pid
}

// kill is kill -9.
func (s *stack) kill(t *testing.T, server string) {
	t.Helper()
	testenv.Must(t, syscall.Kill(s.pid(t, server), syscall.SIGKILL))
	testenv.Eventually(t, server+" has died", func() bool { return s.command(nil, "pid", server).Run() != nil })
}
