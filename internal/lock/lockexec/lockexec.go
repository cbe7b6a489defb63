// Package lockexec runs a command for as long as a lock is held.
//
// The command gets a process group of its own (a job on Windows), and signals
// to this process are passed on to that group. If the lock is lost, the whole
// group is asked to stop and then killed. On Linux the kernel also kills it if
// this process dies. There is no fence: a command that is paused past its lease
// can act for a moment after it wakes.
package lockexec

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"time"
)

// Run starts cmd, whose standard streams must be files or nil, and returns its
// exit status; as in a shell, death by signal N is 128+N. If ctx ends first,
// the command has grace to stop before it is killed, and the error is the
// context's cause.
func Run(ctx context.Context, cmd *exec.Cmd, grace time.Duration) (status int, err error) {
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	signals := make(chan os.Signal, 8)
	for _, s := range forwarded() {
		if !signal.Ignored(s) { // what nohup has silenced stays silent
			signal.Notify(signals, s)
		}
	}
	defer signal.Stop(signals)

	// Linux takes the end of the thread that started a child for its parent's death.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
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
			if ctx.Err() != nil { // too late to tell which came first
				stop(g, grace)
				return 0, context.Cause(ctx)
			}
			if cmd.ProcessState == nil {
				return 0, err
			}
			return exitStatus(cmd.ProcessState), nil
		case <-ctx.Done():
			stop(g, grace)
			<-exited
			return 0, context.Cause(ctx)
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
