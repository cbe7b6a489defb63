package lab

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const glance = 10 * time.Millisecond

// outliveLeases lets a whole lease pass while every actor stands still, its watchdog included.
// Rather than wait, it brings each expiry forward on the server. A lock that has none is left as it is.
func (s *stage) outliveLeases() {
	for _, held := range s.run.now().Locks {
		switch {
		case held.Expires && held.Where == inRedis:
			must(s.house.Redis.PExpire(s.ctx, s.lockKey(held.Name), 0).Err())
		case held.Expires && held.Where == inLockTable:
			must(s.db().Exec("UPDATE {locks} SET expires_at_ms = {now_ms} WHERE name = ?", lockName(held.Name)).Error)
		}
	}
	s.recordExpiry(s.leasePasses(), s.run.now())
}

func (s *stage) leasePasses() string { return fmt.Sprint(s.scratch.Options.LockTTL, " pass") }

// workFor lets real time pass, in which the actors stand still and their watchdogs do not.
func (s *stage) workFor(d time.Duration, what string) {
	before, until, awake := s.run.now(), time.Now().Add(d), time.Now()
	s.waitUntil(func() bool {
		if time.Since(awake) > s.scratch.Options.LockTTL/3 {
			must(errTooSlow) // the whole process stalled, and the watchdogs with it
		}
		for len(s.renewals) > 0 {
			s.record(<-s.renewals)
		}
		awake = time.Now()
		return awake.After(until)
	})
	s.recordExpiry(what, before)
}

// waitUntil waits for a server's own clock.
func (s *stage) waitUntil(come func() bool) {
	start := time.Now()
	for ; !come(); time.Sleep(glance) {
		must(s.ctx.Err())
		if time.Since(start) > maxSilence {
			must(errors.New("a server's timer has not fired"))
		}
	}
	s.began = s.began.Add(time.Since(start))
}

func (s *stage) recordExpiry(what string, before State) {
	step := s.record(Step{Actor: Clock, Command: what, kind: expiry})
	var ended []string
	for _, held := range before.Locks {
		if !slices.Contains(step.State.Locks, held) {
			ended = append(ended, fmt.Sprintf("%s's lock on %s expires", held.Holder, held.Name))
		}
	}
	step.Result = strings.Join(ended, "; ")
	if step.refused = len(ended) == 0; step.refused {
		step.Result = "no lock expires"
	}
}
