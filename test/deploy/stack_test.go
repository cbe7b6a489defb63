package deploy

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

// Redis stands for all the servers here: they share the code that starts and stops them.
func TestStackScript(t *testing.T) {
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		t.Skip("scripts/stack needs Linux")
	}
	testenv.Program(t, "redis-server")
	script := filepath.Join(apptest.Root(), "scripts", "stack")
	port := testenv.FreePort(t)
	number, err := strconv.Atoi(port)
	testenv.Must(t, err)
	newStack := func(t *testing.T) shell {
		dir := t.TempDir()
		s := shell{dir, []string{"STACK_DIR=" + dir, "STACK_PORT=" + strconv.Itoa(number-1)}}
		t.Cleanup(func() { s.run(t, script, "down") })
		return s
	}

	t.Run("up starts only what is not running", func(t *testing.T) {
		s := newStack(t)
		s.run(t, script, "up", "redis")
		first := s.run(t, script, "pid", "redis")
		s = s.with("STACK_PORT=") // the folder remembers it
		s.run(t, script, "up", "redis")
		if again := s.run(t, script, "pid", "redis"); again != first {
			t.Errorf("a second up replaced process %s with %s", first, again)
		}
		if env := s.run(t, script, "env"); !strings.Contains(env, "'redis://127.0.0.1:"+port+"'") {
			t.Errorf("env lacks Redis on port %s:\n%s", port, env)
		}

		s.run(t, "sh", "-c", `kill -9 "$0"`, first)
		s.run(t, script, "up", "redis")
		if next := s.run(t, script, "pid", "redis"); next == first {
			t.Errorf("process %s survived kill -9", first)
		}
		s.run(t, script, "down")
		if pid, err := s.try(script, "pid", "redis"); err == nil {
			t.Errorf("process %s survived down", pid)
		}
	})

	t.Run("down spares a process that inherited the ID", func(t *testing.T) {
		s := newStack(t)
		s.run(t, script, "up", "redis")
		pidFile := filepath.Join(s.dir, "redis", "server.pid")
		record, err := os.ReadFile(pidFile)
		testenv.Must(t, err)
		s.run(t, script, "down")

		stranger := exec.CommandContext(t.Context(), "sleep", "600")
		testenv.Must(t, stranger.Start())
		t.Cleanup(func() { _ = stranger.Wait() }) // killed as the test ends
		_, identity, _ := strings.Cut(string(record), " ")
		testenv.Must(t, os.WriteFile(pidFile, []byte(strconv.Itoa(stranger.Process.Pid)+" "+identity), 0o600))
		s.run(t, script, "down")
		s.run(t, "sh", "-c", `grep -q '(sleep) [RSD]' "/proc/$0/stat"`, strconv.Itoa(stranger.Process.Pid))
	})

	t.Run("up names a taken port", func(t *testing.T) {
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		testenv.Must(t, err)
		defer listener.Close()
		if _, err := newStack(t).try(script, "up", "redis"); err == nil || !strings.Contains(err.Error(), "port "+port+" is taken") {
			t.Errorf("up = %v, want it to name port %s", err, port)
		}
	})

	t.Run("up names a missing package", func(t *testing.T) {
		s, prefix := newStack(t), t.TempDir()
		testenv.Must(t, os.Mkdir(filepath.Join(prefix, "bin"), 0o700))
		if _, err := s.with("STACK_MYSQL_PREFIX="+prefix).try(script, "up", "mysql"); err == nil || !strings.Contains(err.Error(), "mariadb-server") {
			t.Errorf("up = %v, want it to name mariadb-server", err)
		}
	})
}
