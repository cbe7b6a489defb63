package fair

import (
	"maps"
	"slices"
	"time"
)

// Parts of the server's time.
const (
	// leastShare is what a caller gets however many others there are, so that a large request is never starved.
	leastShare = 0.05
	// bulkShare is what bulk work gets while other work is being served.
	bulkShare = 0.2
)

// Debts are in seconds of the server's time.
const (
	// toleratedDebt lets a caller be over their share now and then.
	toleratedDebt = 0.015
	// maxDebt can be repaid, at leastShare, before a waiting request gives up.
	maxDebt = 0.125
)

// A debt shows only afterwards, so the weight that one caller has in service is bounded too.
const (
	maxWeightCompeting = 256
	maxWeightAlone     = 4096 // which bounds memory
	// competitionMemory is about how long the gate remembers that callers were competing.
	competitionMemory = 100 * time.Millisecond
)

// shares keeps the accounts. Its methods need the gate's lock, and [shares.advance] before them.
type shares struct {
	now      time.Time
	meter    meter
	accounts map[string]*account
	sweptAt  time.Time

	weight, callers int        // in service
	held            []*account // those with waiting requests, in the order of their turns
	bulkWeight      int
	bulkDebt        float64
	competition     float64 // the part of recent time in which several callers wanted service
}

// A meter adds up over time, so that an account can be brought up to date whenever it is looked at.
type meter struct {
	perWeight   float64 // the time used by each unit of weight in service
	shareServed float64 // the time due to a caller in service
	shareIdle   float64 // the time due to any other
}

type account struct {
	weight  int // in service
	paused  int // the weight that waits for the client
	debt    float64
	meter   meter // when the debt was last brought up to date
	usual   int   // what the caller's latest requests turned out to weigh
	waiting [3][]*Ticket
}

func (a *account) isHeld() bool {
	return len(a.waiting[Own])+len(a.waiting[OwnBulk])+len(a.waiting[OnlyBulk]) > 0
}

func (s *shares) advance() {
	now := time.Now()
	elapsed := now.Sub(s.now).Seconds()
	if s.now.IsZero() {
		elapsed, s.accounts = 0, map[string]*account{}
	}
	s.now = now

	s.meter.shareIdle += elapsed * max(1/float64(s.callers+1), leastShare)
	if s.callers > 0 {
		s.meter.perWeight += elapsed / float64(s.weight)
		s.meter.shareServed += elapsed * max(1/float64(s.callers), leastShare)
	}
	if s.callers == 1 {
		s.meter.shareServed += elapsed // alone, a caller repays as fast as time passes
	}
	if s.weight > s.bulkWeight && s.competition > 0.5 {
		s.bulkDebt = bounded(s.bulkDebt + elapsed*(float64(s.bulkWeight)/float64(s.weight)-bulkShare))
	} else {
		s.bulkDebt = bounded(s.bulkDebt - elapsed)
	}
	competing := 0.0
	if s.callers > 1 || s.callers == 1 && slices.ContainsFunc(s.held, func(a *account) bool { return a.weight == 0 }) {
		competing = 1
	}
	s.competition += (competing - s.competition) * min(elapsed/competitionMemory.Seconds(), 1)

	if now.Sub(s.sweptAt) > competitionMemory {
		s.sweptAt = now
		maps.DeleteFunc(s.accounts, func(_ string, a *account) bool { return s.isClosed(a) })
	}
}

func bounded(debt float64) float64 { return min(max(debt, 0), maxDebt) }

func (s *shares) open(caller string) *account {
	a := s.accounts[caller]
	if a == nil {
		a = &account{meter: s.meter}
		s.accounts[caller] = a
	}
	return a
}

func (s *shares) settle(a *account) {
	if a.weight > 0 {
		a.debt += float64(a.weight)*(s.meter.perWeight-a.meter.perWeight) - (s.meter.shareServed - a.meter.shareServed)
	} else {
		a.debt -= s.meter.shareIdle - a.meter.shareIdle
	}
	a.debt, a.meter = bounded(a.debt), s.meter
}

// isClosed reports whether there is nothing to remember about a caller.
func (s *shares) isClosed(a *account) bool {
	s.settle(a)
	return a.weight+a.paused == 0 && a.debt == 0 && !a.isHeld()
}

func (s *shares) allows(t *Ticket) bool {
	most := maxWeightAlone
	if s.competition > 0.5 {
		most = maxWeightCompeting
	}
	s.settle(t.account)
	own := t.Class == OnlyBulk || t.account.debt <= toleratedDebt && t.account.weight+t.account.paused < most
	if s.weight == s.bulkWeight {
		most = maxWeightAlone
	}
	return own && (t.Class == Own || s.bulkDebt <= toleratedDebt && s.bulkWeight < most)
}

// start presumes that a request is as heavy as the caller's latest were.
func (s *shares) start(t *Ticket) {
	t.since, t.admittedAs = s.now, max(t.Weight, t.account.usual)
	s.count(t, t.admittedAs)
}

func (s *shares) finish(t *Ticket) {
	s.count(t, 0)
	t.account.usual = max(t.Weight, t.account.usual*3/4)
}

// reweigh also charges for the time in which the request was counted as lighter.
func (s *shares) reweigh(t *Ticket, weight int) {
	t.Weight = max(t.Weight, weight)
	more := weight - t.counted
	if more <= 0 {
		return
	}
	others := s.weight - t.account.weight
	s.count(t, weight)
	if others > 0 {
		t.account.debt = bounded(t.account.debt + s.now.Sub(t.since).Seconds()*float64(more)/float64(s.weight))
	}
}

// count sets the weight that a request is being served with.
func (s *shares) count(t *Ticket, weight int) {
	a, change := t.account, weight-t.counted
	s.settle(a)
	if a.weight == 0 {
		s.callers++
	}
	t.counted, a.weight, s.weight = weight, a.weight+change, s.weight+change
	if t.Class != Own {
		s.bulkWeight += change
	}
	if a.weight == 0 {
		s.callers--
	}
}
