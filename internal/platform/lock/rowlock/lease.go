package rowlock

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v7"

	"lockstock/internal/platform/database"
	"lockstock/internal/platform/lock"
)

const (
	// reservationTTL is how long a silent waiter keeps the next turn.
	reservationTTL = time.Second
	writeTries     = 3
)

type lease struct {
	backend *Backend
	claim   lock.Claim

	ticket   string // set at the first refusal; whoever has waited longer sorts first
	pauses   backoff.ExponentialBackOff
	mayHold  bool // a write that would take the lock was not seen to fail
	reserved bool // likewise, for the next turn
}

func newLease(backend *Backend, claim lock.Claim) *lease {
	// The pauses grow slowly, so that a free lock stands idle for only a small
	// part of the time that it was waited for.
	return &lease{backend: backend, claim: claim, pauses: backoff.ExponentialBackOff{
		InitialInterval: time.Millisecond, Multiplier: 1.2, MaxInterval: 50 * time.Millisecond, RandomizationFactor: 0.3,
	}}
}

// row is a lock as a waiter sees it.
type row struct {
	NowMs       int64
	Held        bool
	NextOwner   string
	NextUntilMs int64
}

func (l *lease) Acquire(ctx context.Context) error {
	if err := l.backend.contenders.Acquire(ctx, 1); err != nil {
		return describe(err)
	}
	defer l.backend.contenders.Release(1)

	err := l.attempt(ctx)
	if database.IsDuplicate(err) {
		l.mayHold = false
		return lock.ErrBusy // another contender made the row first
	}
	return err
}

func (l *lease) attempt(ctx context.Context) error {
	if l.ticket == "" { // most locks are free, so do not look first
		if err := l.take(ctx); !errors.Is(err, lock.ErrBusy) {
			return err
		}
	}

	var r row
	found := l.backend.db.WithContext(ctx).Raw(`
		SELECT {now_ms} AS now_ms, owner <> '' AND expires_at_ms > {now_ms} AS held, next_owner, next_until_ms
		FROM {locks} WHERE name = ?`, l.claim.Name).Scan(&r)
	if found.Error != nil {
		return describe(found.Error)
	}
	if found.RowsAffected == 0 {
		l.mayHold = true
		return describe(l.backend.insert(ctx, l.claim, l.claim.Name))
	}
	if l.ticket == "" {
		l.ticket = fmt.Sprintf("%015d-%s", r.NowMs, l.claim.Owner)
	}

	mine, left := r.NextOwner == l.ticket, time.Duration(r.NextUntilMs-r.NowMs)*time.Millisecond
	switch {
	case !r.Held && (mine || left <= 0):
		return l.take(ctx)
	case l.claim.Waits && (left <= 0 || l.ticket < r.NextOwner || mine && left < reservationTTL/2):
		return l.reserve(ctx)
	}
	return lock.ErrBusy
}

func (l *lease) take(ctx context.Context) error {
	err := l.write(ctx, lock.ErrBusy, `
		UPDATE {locks} SET owner = ?, expires_at_ms = {now_ms} + ?, next_owner = '', next_until_ms = 0
		WHERE name = ? AND (owner = '' OR expires_at_ms <= {now_ms}) AND (next_owner = ? OR next_until_ms <= {now_ms})`,
		l.claim.Owner, l.claim.TTL.Milliseconds(), l.claim.Name, l.ticket)
	l.mayHold = !errors.Is(err, lock.ErrBusy)
	l.reserved = l.reserved && err != nil
	return err
}

// reserve takes the next turn, unless someone who has waited longer has it.
func (l *lease) reserve(ctx context.Context) error {
	l.reserved = true
	err := l.write(ctx, lock.ErrBusy, `
		UPDATE {locks} SET next_owner = ?, next_until_ms = {now_ms} + ?
		WHERE name = ? AND (next_until_ms <= {now_ms} OR next_owner >= ?)`,
		l.ticket, reservationTTL.Milliseconds(), l.claim.Name, l.ticket)
	if err != nil {
		return err
	}
	return lock.ErrBusy
}

func (l *lease) Wait(ctx context.Context) error {
	select {
	case <-time.After(l.pauses.NextBackOff()):
	case <-ctx.Done():
	}
	return ctx.Err()
}

func (l *lease) Renew(ctx context.Context) error {
	return l.write(ctx, lock.ErrLost,
		"UPDATE {locks} SET expires_at_ms = {now_ms} + ? WHERE name = ? AND owner = ? AND expires_at_ms > {now_ms}",
		l.claim.TTL.Milliseconds(), l.claim.Name, l.claim.Owner)
}

func (l *lease) Release(ctx context.Context) error {
	if l.reserved {
		// If this fails, the reservation lapses.
		_ = l.write(ctx, nil, "UPDATE {locks} SET next_owner = '', next_until_ms = 0 WHERE name = ? AND next_owner = ?",
			l.claim.Name, l.ticket)
	}
	if !l.mayHold {
		return lock.ErrLost
	}
	return l.write(ctx, lock.ErrLost,
		"UPDATE {locks} SET owner = '', expires_at_ms = {now_ms} WHERE name = ? AND owner = ? AND expires_at_ms > {now_ms}",
		l.claim.Name, l.claim.Owner)
}

// write runs a statement, and returns refusal if it matched no row.
func (l *lease) write(ctx context.Context, refusal error, statement string, values ...any) error {
	matched, err := l.backend.exec(ctx, statement, values...)
	if err == nil && matched == 0 {
		return refusal
	}
	return describe(err)
}

// exec asks again if the database is too busy to run the statement, since that says nothing about the lock.
func (b *Backend) exec(ctx context.Context, statement string, values ...any) (matched int64, err error) {
	db := b.db.WithContext(ctx)
	result := db.Exec(statement, values...)
	for tries := 1; tries < writeTries && (database.IsBlocked(result.Error) || database.IsDeadlock(result.Error)); tries++ {
		result = db.Exec(statement, values...)
	}
	return result.RowsAffected, result.Error
}
