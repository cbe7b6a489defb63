package api

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"lockstock/internal/shop"
)

// A flood of refusals, or a log that nobody reads, must not slow the answers: lines wait here, are
// written in the background, and past this many are dropped and counted.
const (
	maxWaitingLines = 500
	flushDelay      = 250 * time.Millisecond
)

type refusalLog struct {
	log     *slog.Logger
	dropped prometheus.Counter

	flushing sync.Mutex
	mu       sync.Mutex
	waiting  []refusalLine
}

type refusalLine struct {
	at    time.Time
	route string
	*exchange
}

func (l *refusalLog) add(line refusalLine) {
	l.mu.Lock()
	defer l.mu.Unlock()
	room := maxWaitingLines
	if line.refusal.Code == shop.Internal {
		room += maxWaitingLines / 10 // the cause of a bug is not lost in a flood of refusals
	}
	switch waiting := len(l.waiting); {
	case waiting >= room:
		l.dropped.Inc()
		return
	case waiting == 0:
		time.AfterFunc(flushDelay, l.flush)
	}
	l.waiting = append(l.waiting, line)
}

func (l *refusalLog) flush() {
	l.flushing.Lock()
	defer l.flushing.Unlock()
	l.mu.Lock()
	lines := l.waiting
	l.waiting = nil
	l.mu.Unlock()

	for _, line := range lines {
		record := slog.NewRecord(line.at, slog.LevelInfo, "refused", 0)
		record.Add("request_id", line.id, "route", line.route, "buyer", line.caller.Name, "sku", line.sku, "code", line.refusal.Code)
		switch line.refusal.Code {
		case shop.Busy, shop.Unavailable:
			record.Level = slog.LevelWarn
			record.Add("error", line.cause)
		case shop.Internal:
			record.Level = slog.LevelError
			record.Add("error", line.cause)
		}
		if l.log.Enabled(context.Background(), record.Level) {
			_ = l.log.Handler().Handle(context.Background(), record) // there is nowhere to report a failed log
		}
	}
}
