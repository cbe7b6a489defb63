//go:build unix

package locks

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"lockstock/internal/platform/lock/locktest"
	"lockstock/internal/platform/lock/redislock"
	"lockstock/test/support/apptest"
	"lockstock/test/support/testenv"
)

func TestWrongUsageNamesTheMistake(t *testing.T) {
	for args, says := range map[string]string{
		"a -- true":                             "--backend must be",
		"--backend etcd a -- true":              "--backend must be",
		"--backend redis --shared a -- true":    "--shared needs --backend zookeeper",
		"--backend lockrow --shared a -- true":  "--shared needs --backend zookeeper",
		"--backend redis --wait -1s a -- true":  "--wait cannot be negative",
		"--backend redis --wait soon a -- true": "--wait",
		"--backend redis a true":                "then --",
		"--backend redis a --":                  "then the command",
		"--backend redis a b -- true":           "one NAME",
		"--backend redis -- true":               "one NAME",

		"--backend redis " + strings.Repeat("n", 301) + " -- true": "1 to 300",
	} {
		result := apptest.Run(t, nil, strings.Fields("lock "+args)...)
		if result.Status != 2 || !strings.Contains(result.Stderr, says) || strings.Count(result.Stderr, "\n") != 1 {
			t.Errorf("%s gave %+v, want status 2 and one line with %q", args, result, says)
		}
	}
}

func TestTheCommandGetsItsArgumentsAndGivesItsStatus(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		got := s.run("printf", "[%s]", "a b", "$HOME; *", "", "--wait", "--")
		if want := (apptest.Result{Stdout: "[a b][$HOME; *][][--wait][--]"}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if got, want := s.run("sh", "-c", "echo no >&2; exit 7"), (apptest.Result{Stderr: "no\n", Status: 7}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
		if got := s.run("./no-such-program"); got.Status != 1 || !strings.Contains(got.Stderr, "no-such-program") {
			t.Errorf("a missing program gave %+v", got)
		}
		s.wantLock(0)
	})
}

func TestCommandsTakeTurns(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		counter := filepath.Join(t.TempDir(), "counter")
		testenv.Must(t, os.WriteFile(counter, []byte("0\n"), 0o600))
		var commands sync.WaitGroup
		for range 8 {
			commands.Go(func() {
				if result := s.run("sh", "-c", `n=$(cat "$0"); sleep 0.05; echo $((n+1)) >"$0"`, counter); result.Status != 0 {
					t.Errorf("got %+v", result)
				}
			})
		}
		commands.Wait()
		if count, err := os.ReadFile(counter); string(count) != "8\n" {
			t.Errorf("8 increments made %q (%v)", count, err)
		}
	})
}

func TestAHolderKeepsItsLockForThreeLeasesAndTheWaiterIsTold(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		h := s.hold(untilToldToEnd)
		got := s.flagged("--wait", (3*lease).String()).run("echo", "ran")
		if got.Status != 1 || got.Stdout != "" || !strings.Contains(got.Stderr, "timed out after 6s") {
			t.Errorf("the waiter got %+v", got)
		}
		h.finish()
		s.wantLock(0)
	})
}

func TestAKilledHolderFreesItsLockAndTakesItsCommandAlong(t *testing.T) {
	onEachBackend(t, func(_ *testing.T, s site) {
		h := s.hold("sleep 100 & echo ready; cat")
		if runtime.GOOS == "linux" {
			// The script must have been started, and then tied, before the kill.
			s.wantLock(1)
			defer h.wantEnd(-1)
		}
		h.signal(syscall.SIGKILL)
		time.Sleep(lease + lease/4) // a waiter that stalled would give up without a last try
		s.wantLock(0)
	})
}

func TestAHolderFrozenPastItsLeaseStopsItsCommandWhenItWakes(t *testing.T) {
	onEachBackend(t, func(t *testing.T, s site) {
		frozen := s.hold("sleep 100 & echo ready; wait")
		freeze(t, frozen.cmd.Process)
		next := s.hold(untilToldToEnd)
		frozen.signal(syscall.SIGCONT)
		frozen.wantEnd(1, "stopped the command", "was lost")
		s.wantLock(1)
		next.finish()
	})
}

func TestALostLockAsksTheWholeGroupToStopAndThenKillsIt(t *testing.T) {
	t.Parallel()
	proxy, url := apptest.ProxyURL(t, testenv.Redis(t))
	h := newSite(t, "redis").with("LOCKSTOCK_REDIS_URL="+url, "LOCKSTOCK_LOCK_TTL=5s").hold(`
		(trap '' TERM; echo ready; sleep 100) &
		(trap 'echo tidied; exit' TERM; echo ready; sleep 100 & wait) &
		wait`)
	h.expect("ready")
	proxy.Down()
	h.wantEnd(1, "tidied", "could not be renewed")
}

func TestALossThatOnlyTheUnlockFindsIsAFailure(t *testing.T) {
	namespace := testenv.Name()
	h := newSite(t, "redis").with("LOCKSTOCK_NAMESPACE="+namespace, "LOCKSTOCK_LOCK_TTL=1h").hold(untilToldToEnd)
	testenv.Must(t, locktest.RedisClient(t, testenv.Redis(t)).Del(t.Context(), redislock.Key(namespace, lockName)).Err())
	testenv.Must(t, h.input.Close())
	h.wantEnd(1, "ended with status 0", "was lost")
}

func TestSignalsArePassedOnAndTheLockIsKeptMeanwhile(t *testing.T) {
	s := newSite(t, "redis")
	h := s.hold(`exec 2>/dev/null; for s in USR1 TERM; do trap "echo $s" $s; done; echo ready; i=0; while [ $((i+=1)) -lt 6000 ]; do sleep 0.01; done`)
	for name, signal := range map[string]syscall.Signal{"USR1": syscall.SIGUSR1, "TERM": syscall.SIGTERM} {
		h.signal(signal)
		h.expect(name)
	}
	s.wantLock(1)
	h.signal(syscall.SIGUSR2)
	h.wantEnd(128 + int(syscall.SIGUSR2))
	s.wantLock(0)
}

func TestASignalEndsAWaitAndLeavesNothingBehind(t *testing.T) {
	namespace, client := testenv.Name(), locktest.RedisClient(t, testenv.Redis(t))
	s := newSite(t, "redis").with("LOCKSTOCK_NAMESPACE=" + namespace)
	inLine := func() int64 { return client.LLen(t.Context(), redislock.Key(namespace, lockName)+":line").Val() }
	h, waiter := s.hold(untilToldToEnd), s.start("exit 9")
	testenv.Eventually(t, "the waiter is in line", func() bool { return inLine() == 1 })
	waiter.signal(syscall.SIGTERM)
	waiter.wantEnd(128 + int(syscall.SIGTERM))
	if inLine() != 0 {
		t.Error("the waiter is still in line")
	}
	h.finish()
}

func TestWhatAFinishedCommandLeftInTheBackgroundLivesOn(t *testing.T) {
	h := newSite(t, "redis").hold(`exec 3<&0; (read -r line <&3; echo "$line") & echo ready`)
	if state, err := h.cmd.Process.Wait(); err != nil || !state.Success() {
		t.Fatal(state, err)
	}
	_, err := h.input.Write([]byte("alive\n"))
	testenv.Must(t, err)
	h.expect("alive")
}

func TestSharedHoldersOverlapAndKeepOutAnExclusiveOne(t *testing.T) {
	s := newSite(t, "zookeeper")
	first, second := s.flagged("--shared").hold(untilToldToEnd), s.flagged("--shared").hold(untilToldToEnd)
	first.finish()
	s.wantLock(1)
	second.finish()
	s.wantLock(0)
}

func TestALockOnADemoHoldsUpItsSales(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"redis", "lockrow"} {
		t.Run(backend, func(t *testing.T) {
			dir := t.TempDir()
			demo := apptest.Demo(t, dir, "LOCKSTOCK_STRATEGY="+backend)
			demo.Stock("a", 1)
			h := site{t: t, name: "sku:a", flags: []string{"lock", "--backend", backend, "--data", dir}}.hold(untilToldToEnd)
			buyer := demo.Buyer("ann")
			order := apptest.Submission(buyer.Token(), apptest.Units(1, "a"))
			buyer.Do("POST", "/v1/orders", order).Want("busy")
			h.finish()
			buyer.Retry("POST", "/v1/orders", order).Want("201")
		})
	}
}
