package lab

import (
	"fmt"
	"sync"
)

func processMutex() Lesson {
	cast := append(aliceAndBob(sellUnderMutex), buyer("carol", left, sellUnderMutex, mugs(1)))
	for i := range cast {
		cast[i].Role += fmt.Sprint(" at instance ", cast[i].Lane+1)
	}
	return Lesson{
		ID:       "process-mutex",
		Title:    "A mutex guards one process",
		Term:     "distributed lock (分布式锁)",
		Question: "A mutex around the sale passed every test. What changes when a second instance starts?",
		Mistake:  "a mutex in the process",
		Harm:     "two instances oversell",
		Fix:      "one lock that both share",
		Why: "A mutex lives in one process's memory. It does keep carol out, who came to alice's instance. But bob came " +
			"to the other, which has a mutex of its own, and that one is free. A lock excludes only those who ask the " +
			"same place for it, so it has to live where every instance can reach it.",
		Cost:     "Two round trips to Redis for each commit, and a lock that can outlive its holder: the next lessons are about that.",
		Playable: true,

		stock: units{"mug": 1},
		cast:  cast,
		schedule: func(s *stage) {
			s.through("alice", read)
			s.through("carol", read)
			s.through("bob", read)
			s.finish("alice")
			s.finish("bob")
		},
		condition: notOversold(),

		strategy: "redis",
		source:   sourceOfStrategy("redis"),
		guards: []guard{
			{"the lock in Redis, which the second instance asks too", []sign{by("bob", keptOut(inRedis))}},
			{"the lock in Redis", []sign{keptOut(inRedis)}},
		},
	}
}

func sellUnderMutex(a *actor) string {
	m, name := &a.stage.mutexes[a.Lane], mutexName(a.Lane)
	spin(func() (granted bool) {
		must(a.perform(call{kind: takeLock, command: "mutex.Lock()", lock: name}, func() reply {
			if granted = m.TryLock(); !granted {
				return reply{result: "waits", refused: true}
			}
			m.holder = a.Name
			return reply{result: "ok"}
		}))
		return granted
	})
	outcome := sell(a)
	must(a.perform(call{kind: unlock, command: "mutex.Unlock()", lock: name}, func() reply {
		m.holder = ""
		m.Unlock()
		return reply{result: "ok"}
	}))
	return outcome
}

// A mutex belongs to one instance, which here is a lane.
type mutex struct {
	sync.Mutex
	holder string
}

func mutexName(lane int) string { return fmt.Sprint("mutex ", lane+1) }

func (s *stage) mutexLocks() (locks []Lock) {
	for lane := range s.mutexes {
		if holder := s.mutexes[lane].holder; holder != "" {
			locks = append(locks, Lock{Name: mutexName(lane), Where: inMemory, Holder: holder})
		}
	}
	return locks
}
