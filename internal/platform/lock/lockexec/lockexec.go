// Package lockexec runs a command while it holds a lock.
//
// The command gets a process group of its own (a job on Windows), and signals
// to this process are passed on to that group. If the lock is lost, the whole
// group is asked to stop and then killed. On Linux the kernel also kills it if
// this process dies. There is no fence: a command that is paused past its lease
// can act for a moment after it wakes.
package lockexec

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"lockstock/internal/platform/lock"
)

// signalled is added to a signal's number to make an exit status, as in a shell.
const signalled = 128

// A Job is a command, and the lock that it needs.
type Job struct {
	Command []string // the program and its arguments, which no shell sees
	Acquire func(context.Context) (*lock.Held, error)
	Grace   time.Duration // between asking the command to stop and killing it
}

// Run takes the lock, runs the command on this process's standard streams, and
// unlocks. It returns the command's exit status, or that of a signal that ended
// the wait. If the lock did not last as long as the command, it fails with
// [lock.ErrLost].
func (j Job) Run(ctx context.Context) (status int, err error) {
	if _, err := exec.LookPath(j.Command[0]); err != nil {
		return 0, err // not worth waiting for
	}
	signals := make(chan os.Signal, 8)
	for _, s := range forwarded() {
		if !signal.Ignored(s) { // what nohup has silenced stays silent
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var held *lock.Held
	acquired := make(chan struct{})
	go func() {
		defer close(acquired)
		held, err = j.Acquire(ctx)
	}()
	select {
	case <-acquired:
	case s := <-signals:
		cancel()
		if <-acquired; err == nil {
			_ = held.Unlock() // it was never used
		}
		return signalled + int(s.(syscall.Signal)), nil
	}
	if err != nil {
		return 0, err
	}

	status, err = j.supervise(held.Context(), signals)
	switch unlocked := held.Unlock(); {
	case err != nil:
	case errors.Is(unlocked, lock.ErrLost):
		err = fmt.Errorf("the command ended with status %d, but %w", status, unlocked)
	case unlocked != nil: // the work was safe, so its status stands
		fmt.Fprintf(os.Stderr, "lockstock: the lock will be free when its lease ends: %v\n", unlocked)
	}
	return status, err
}

// supervise runs the command until it exits, or ctx ends.
func (j Job) supervise(ctx context.Context, signals <-chan os.Signal) (status int, err error) {
	// Linux takes the end of the thread that started a child for its parent's death.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd := exec.Command(j.Command[0], j.Command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	g, err := startGroup(cmd)
	if err != nil {
		return 0, fmt.Errorf("cannot start the command: %w", err)
	}
	defer g.close()

	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		select {
		case s := <-signals:
			g.signal(s)
		case err := <-exited:
			if cmd.ProcessState == nil {
				return 0, err
			}
			return exitStatus(cmd.ProcessState), nil
		case <-ctx.Done():
			stop(g, j.Grace)
			_ = cmd.Process.Kill() // in case it has left the group
			<-exited               //nolint:errcheck // it was killed, and the cause says why
			return 0, fmt.Errorf("stopped the command, because %w", context.Cause(ctx))
		}
	}
}

// stop gives the grace to the whole group, since a script dies at once and
// leaves the cleaning up to what it started.
func stop(g *group, grace time.Duration) {
	g.terminate()
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); time.Sleep(grace / 50) {
		if g.gone() {
			return
		}
	}
	g.kill()
}

func exitStatus(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return signalled + int(status.Signal())
	}
	return state.ExitCode()
}
