package locks

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestTheCommandBorrowsTheTerminalAndGivesItBack(t *testing.T) {
	s := newSite(t, "redis")
	keyboard, terminal := openTerminal(t)

	// A shell runs the program, and then wants the terminal itself.
	cmd := apptest.Command(t, s.settings, s.args("sh", "-c", `echo "in:ready"; read -r line; echo "in:$line"`)...)
	cmd.Args = append([]string{"sh", "-c", `"$@"; read -r line; echo "out:$line"`, "sh"}, cmd.Args...)
	cmd.Path = testenv.Program(t, "sh")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = terminal, terminal, terminal
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	testenv.Must(t, cmd.Start())

	const controlZ = "\x1a"
	screen := bufio.NewScanner(keyboard)
	for _, turn := range []struct{ shown, typed string }{{"in:ready", controlZ + "one\n"}, {"in:one", "two\n"}, {"out:two", ""}} {
		for !strings.Contains(screen.Text(), turn.shown) {
			if !screen.Scan() {
				t.Fatalf("the terminal never showed %q: %v", turn.shown, screen.Err())
			}
		}
		_, err := io.WriteString(keyboard, turn.typed)
		testenv.Must(t, err)
	}
	testenv.Must(t, cmd.Wait())
}

// openTerminal returns the user's end and the program's end of a pseudo-terminal.
func openTerminal(t *testing.T) (user, program *os.File) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	testenv.Must(t, err)
	user = os.NewFile(uintptr(fd), "ptmx")
	t.Cleanup(func() { user.Close() })
	testenv.Must(t, user.SetDeadline(time.Now().Add(time.Minute)))

	testenv.Must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	testenv.Must(t, err)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	testenv.Must(t, err)
	t.Cleanup(func() { program.Close() })
	return user, program
}
