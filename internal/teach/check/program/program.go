// Package program runs a learner's program, and talks to it in lines of JSON.
//
// Every exchange ends: with a request, or with an error that names what the program did instead.
// The program is not sandboxed. It and all that it starts are ended with the check.
package program

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"lockstock/internal/platform/lock/lockexec"
	"lockstock/internal/teach/words"
)

// What a program can do wrong. Each text is a cause in the JSON report.
var (
	ErrCannotStart = errors.New("cannot_start")
	ErrHangs       = errors.New("hangs")
	ErrExits       = errors.New("exits")
	ErrFloods      = errors.New("floods")
	ErrNotProtocol = errors.New("not_protocol")
)

const (
	maxLineBytes = 64 << 10
	floodBytes   = 32 << 10 // less than a pipe holds, so a writer need not run again for a flood to show
	// exitGrace lets a program end by itself, so that a launcher can remove its temporary files.
	exitGrace = 300 * time.Millisecond
)

// A Program is one actor's process.
type Program struct {
	actor   string
	command []string
	timeout time.Duration

	process *exec.Cmd
	kill    func()
	exited  chan struct{}
	input   *os.File
	output  *os.File
	lines   *bufio.Reader
	stderr  *errorLog

	exchanges atomic.Int64 // odd while one is under way
	spoke     atomic.Bool
	stopped   atomic.Pointer[error] // why the watchdog ended it
}

// Start runs the command, which no shell sees. It has the timeout for each line, and longer for its first.
func Start(ctx context.Context, actor string, command []string, timeout time.Duration) (*Program, error) {
	p := &Program{actor: actor, command: command, timeout: timeout, exited: make(chan struct{})}
	if err := p.start(); err != nil {
		p.closeFiles()
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) || errors.Is(err, exec.ErrDot) {
			return nil, words.FailAs(ErrCannotStart, "check.cause.not-found", words.With{"Program": command[0]})
		}
		return nil, words.FailAs(ErrCannotStart, "check.cause.cannot-start", words.With{"Program": command[0], "Error": err})
	}
	go func() {
		_ = p.process.Wait() // its state says how it ended
		p.kill()             // a child that is left would keep the output open
		close(p.exited)
	}()
	go p.watch(ctx)
	return p, nil
}

func (p *Program) start() (err error) {
	if p.stderr, err = newErrorLog(); err != nil {
		return err
	}
	var stdin, stdout *os.File
	if stdin, p.input, err = os.Pipe(); err != nil {
		return err
	}
	defer stdin.Close()
	if p.output, stdout, err = os.Pipe(); err != nil {
		return err
	}
	defer stdout.Close()
	p.lines = bufio.NewReaderSize(p.output, maxLineBytes)
	p.process = exec.Command(p.command[0], p.command[1:]...)
	p.process.Stdin, p.process.Stdout, p.process.Stderr = stdin, stdout, p.stderr.file
	// The settings hold a shop's passwords.
	p.process.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "LOCKSTOCK_") })
	p.kill, err = lockexec.StartTethered(p.process)
	return err
}

// Begin is [Program.Reply] for the line that starts a run.
func (p *Program) Begin(line []byte) (Request, error) {
	if p.spoke.Load() { // what it said while it started up belongs to the first run
		p.stderr.restart()
	}
	return p.Reply(line)
}

// Reply sends a line, and returns the program's next request.
func (p *Program) Reply(line []byte) (Request, error) {
	p.exchanges.Add(1)
	defer p.exchanges.Add(1)
	_, _ = p.input.Write(append(line, '\n')) // if it has stopped listening, what it wrote last says why
	line, err := p.lines.ReadSlice('\n')
	switch stopped := p.stopped.Load(); {
	case stopped != nil && errors.Is(*stopped, ErrHangs) && len(line) > 0:
		return Request{}, p.notProtocol(line, words.Say("check.line.unended"))
	case stopped != nil:
		return Request{}, *stopped
	case errors.Is(err, bufio.ErrBufferFull):
		return Request{}, words.FailAs(ErrFloods, "check.cause.floods-stdout", words.With{"Actor": p.actor, "Limit": maxLineBytes >> 10})
	case err != nil:
		return Request{}, p.ending()
	}
	p.spoke.Store(true)
	request, problem := parse(line)
	ahead, _ := p.lines.Peek(p.lines.Buffered())
	switch {
	case !problem.IsZero():
		return Request{}, p.notProtocol(line, problem)
	case isObject(ahead):
		return Request{}, p.notProtocol(ahead, words.Say("check.line.out-of-turn"))
	}
	return request, nil
}

func (p *Program) notProtocol(written []byte, problem words.Text) error {
	line, _, _ := bytes.Cut(written, []byte("\n"))
	shown := "`" + Abridge(string(line), 120) + "`"
	// A flood is seldom in the protocol. It is told by how much more has come, or comes at once.
	_ = p.output.SetReadDeadline(time.Now().Add(tick)) // Windows has none, and the watchdog ends the read there
	if more, _ := p.lines.Peek(floodBytes); len(more) == floodBytes {
		return words.FailAs(ErrFloods, "check.cause.floods-lines", words.With{"Actor": p.actor, "Line": shown})
	}
	return words.FailAs(ErrNotProtocol, "check.cause.not-protocol", words.With{"Actor": p.actor, "Line": shown, "Problem": problem})
}

// ending explains an output that has closed.
func (p *Program) ending() error {
	select {
	case <-p.exited:
		return words.FailAs(ErrExits, "check.cause.exits", words.With{"Actor": p.actor, "Status": p.process.ProcessState})
	case <-time.After(p.timeout / 2):
		return words.FailAs(ErrExits, "check.cause.closes", words.With{"Actor": p.actor})
	}
}

// Stderr is the end of what the program has written there in this run.
func (p *Program) Stderr() string { return p.stderr.tail() }

// Close ends the program, and all that it has started.
func (p *Program) Close() {
	_ = p.input.Close()
	select {
	case <-p.exited:
	case <-time.After(exitGrace):
		p.end()
		<-p.exited
	}
	p.closeFiles()
}

func (p *Program) end() {
	p.kill()
	_ = p.process.Process.Kill() // in case it has left its group
}

func (p *Program) closeFiles() {
	_, _ = p.input.Close(), p.output.Close()
	if p.stderr != nil {
		p.stderr.close()
	}
}
