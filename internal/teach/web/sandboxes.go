package web

import (
	"context"
	"errors"
	"iter"
	"sync"

	"lockstock/internal/config"
	"lockstock/internal/teach/lab"
)

// A sandboxPool lets the moves of one game use the same scratch tables, since making them takes longer than a move.
// It holds them only while requests for the game overlap: the last one to leave removes them.
type sandboxPool struct {
	open func() (sandbox, error)

	mu    sync.Mutex
	users int
	idle  []sandbox
}

type sandbox struct {
	lab.Sandbox
	remove func() error
}

func newSandboxPool(ctx context.Context, lesson lab.Lesson, settings config.Settings) *sandboxPool {
	return &sandboxPool{open: func() (sandbox, error) {
		var err error
		// InSandbox waits in yield, and goes on to clean up when stop is called.
		next, stop := iter.Pull(func(yield func(lab.Sandbox) bool) {
			err = lesson.InSandbox(ctx, settings, func(b lab.Sandbox) error { yield(b); return nil })
		})
		opened, _ := next()
		return sandbox{opened, func() error { stop(); return err }}, err
	}}
}

// enter keeps the pool's sandboxes until leave is called.
func (p *sandboxPool) enter() (leave func() error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.users++
	return func() (err error) {
		var unwanted []sandbox
		p.mu.Lock()
		if p.users--; p.users == 0 {
			unwanted, p.idle = p.idle, nil
		}
		p.mu.Unlock()
		for _, b := range unwanted {
			err = errors.Join(err, b.remove())
		}
		return err
	}
}

// play is for a caller that has entered.
func (p *sandboxPool) play(ctx context.Context, schedule []string) (lab.Game, error) {
	b, err := p.take()
	if err != nil {
		return lab.Game{}, err
	}
	b.Ctx = ctx
	game, err := b.PlaySchedule(schedule)
	if err != nil {
		_ = b.remove() // it may be damaged; a server that is down fails this too, and once is enough to say so
		return game, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, b)
	return game, nil
}

func (p *sandboxPool) take() (sandbox, error) {
	p.mu.Lock()
	if len(p.idle) == 0 {
		p.mu.Unlock()
		return p.open()
	}
	defer p.mu.Unlock()
	b := p.idle[0]
	p.idle = p.idle[1:]
	return b, nil
}
