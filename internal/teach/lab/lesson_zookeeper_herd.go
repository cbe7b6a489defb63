package lab

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-zookeeper/zk"

	"lockstock/internal/platform/lock"
)

func zookeeperHerd() Lesson {
	writer := func(name string, lane int) role {
		return role{Actor: Actor{name, "writes", lane}, mistake: raceForOneNode, fix: waitInLine(false)}
	}
	reader := func(name string) role {
		return role{Actor: Actor{name, "reads", right}, mistake: raceForOneNode, fix: waitInLine(true)}
	}
	return Lesson{
		ID:       "zookeeper-herd",
		Title:    "Waking everyone to admit one",
		Term:     "herd effect (羊群效应)",
		Question: "Whoever creates the node holds the lock, and the others watch it. What does one release cost with a thousand waiting?",
		Mistake:  "all watch one node",
		Harm:     "a release wakes them all",
		Fix:      "watch the node ahead",
		Why: "Every waiter wakes, all but one lose, and each loser sets its watch again: n waiters cost about n²/2 " +
			"wake-ups, in no fair order. With sequential nodes each joins a line, and watches only the nearest node that " +
			"conflicts with its own. A release wakes just those whose turn it is, and readers go in together. " +
			"The nodes are ephemeral, so when bob dies his goes with his session.",
		Cost:  "Each hold is two writes that a majority of the ensemble must log, and a dead holder blocks the line until its session expires.",
		Needs: ZooKeeper,

		stock:     units{"mug": 1},
		lease:     3 * time.Second,
		unhurried: true,
		cast:      []role{writer("alice", left), writer("bob", left), reader("carol"), reader("dave")},
		schedule: func(s *stage) {
			queueUp := func(names ...string) {
				for _, name := range names {
					s.through(name, work)
				}
			}
			queueUp("alice", "bob", "carol", "dave")
			s.finish("alice")
			queueUp("bob", "carol", "dave")
			s.crash("bob")
			before := s.run.now()
			s.waitUntil(func() bool { return !s.isBlocked(s.actor("carol")) })
			s.recordExpiry("bob's session times out", before)
			queueUp("carol", "dave")
		},
		condition: condition{"a waiter is woken only when its turn has come", nobodyWokenInVain},

		source: declaration{"platform/lock/zklock/line.go", "blocker"},
		guards: stoppedBy("the line of nodes: the last release let both readers in",
			by("bob", did(wake)), accepted(expiry), by("carol", did(work)),
			func(s Step) bool { return s.Actor == "dave" && s.kind == work && len(s.State.Locks) == 2 }),
	}
}

func raceForOneNode(a *actor) string {
	conn := dialZooKeeper(a.options.ZooKeeper, a.options.LockTTL)
	defer conn.Close()
	parent, everyone := a.stage.lockNode("mug"), zk.WorldACL(zk.PermAll)
	for i := 1; i <= len(parent); i++ {
		if i == len(parent) || parent[i] == '/' {
			_, _ = a.stage.zookeeper.Create(parent[:i], nil, zk.FlagPersistent, everyone) // it may be there already
		}
	}

	node := parent + "/lock"
	spin(func() bool {
		if _, err := conn.Create(node, nil, zk.FlagEphemeral, everyone); !errors.Is(err, zk.ErrNodeExists) {
			must(err)
			return true
		}
		_, _, gone, err := conn.GetW(node)
		must(err)
		select {
		case <-gone:
		case <-a.ctx.Done():
		}
		return false
	})
	a.note(work, a.Role, "inside")
	must(conn.Delete(node, -1))
	return ""
}

func waitInLine(shared bool) part {
	return func(a *actor) string {
		locker, done := a.locker("zookeeper")
		defer done()
		var held *lock.Held
		if shared {
			held = got(locker.RLock(a.ctx, lockName("mug")))
		} else {
			held = got(locker.Lock(a.ctx, lockName("mug")))
		}
		defer release(held)
		a.note(work, a.Role, "inside")
		return ""
	}
}

func nobodyWokenInVain(r Run) (string, bool) {
	inVain, awake := 0, map[string]bool{}
	for _, step := range r.Steps {
		if step.Blocked && awake[step.Actor] {
			inVain++
		}
		awake[step.Actor] = step.kind == wake || awake[step.Actor] && !step.Blocked
	}
	return fmt.Sprintf("%s, of which %d found the lock taken", count(r.countOf(did(wake)), "wake-up"), inVain), inVain == 0
}
