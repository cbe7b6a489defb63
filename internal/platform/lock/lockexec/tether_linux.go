package lockexec

import (
	"fmt"
	"syscall"

	"golang.org/x/sys/unix"
)

// A tether has the kernel kill a process group when this process dies, even of
// SIGKILL. The parent-death signal reaches only the command itself, and not
// what a script has started. So the tether is a pipe that no one writes to,
// whose ends each send SIGKILL to the group when the other closes.
type tether struct{ ends []int }

// prepare covers the moment between the start of the command and tie.
func (*tether) prepare(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = unix.SIGKILL }

func (t *tether) tie(group int) error {
	ends := make([]int, 2)
	if err := unix.Pipe2(ends, unix.O_CLOEXEC); err != nil {
		return fmt.Errorf("pipe: %w", err)
	}
	t.ends = ends
	for _, end := range ends {
		for _, setting := range [][2]int{{unix.F_SETOWN, -group}, {unix.F_SETSIG, int(unix.SIGKILL)}, {unix.F_SETFL, unix.O_ASYNC}} {
			if _, err := unix.FcntlInt(uintptr(end), setting[0], setting[1]); err != nil {
				return fmt.Errorf("fcntl: %w", err)
			}
		}
	}
	return nil
}

// untie spares what a finished command has left running in the background.
func (t *tether) untie() {
	for _, end := range t.ends {
		_, _ = unix.FcntlInt(uintptr(end), unix.F_SETFL, 0)
	}
	for _, end := range t.ends {
		_ = unix.Close(end)
	}
}
