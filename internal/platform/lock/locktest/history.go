package locktest

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/anishathalye/porcupine"

	"lockstock/internal/platform/lock"
)

// Linearizable checks with Porcupine that seeded histories of lock and unlock,
// on two names from two processes, could have come from one read-write mutex a name.
func Linearizable(r *rig) {
	lockers := []*lock.Locker{r.process(LongTTL), r.process(LongTTL)}
	for seed := range uint64(3) {
		clients := make([][]porcupine.Operation, 4)
		start := time.Now()
		r.together(len(clients), func(i int) {
			clients[i] = r.act(lockers[i%2], rand.New(rand.NewPCG(seed, uint64(i))), start)
		})
		if !porcupine.CheckOperations(mutexModel(), slices.Concat(clients...)) {
			r.failf("the history of seed %d is not linearizable", seed)
		}
	}
}

// A step is a lock or an unlock of one name that succeeded. A refusal promises
// nothing, as a free lock may be saved for a waiter.
type step struct {
	name           string
	shared, unlock bool
}

// act takes and releases locks at random, and returns its history.
func (r *rig) act(locker *lock.Locker, random *rand.Rand, start time.Time) (history []porcupine.Operation) {
	record := func(names []string, s step, called time.Duration) {
		returned := time.Since(start)
		for _, s.name = range names {
			history = append(history, porcupine.Operation{Input: s, Call: int64(called), Return: int64(returned)})
		}
	}
	a, b := r.name+"A", r.name+"B"
	for range 12 {
		names := [][]string{{a}, {b}, {a, b}, {b, a}}[random.IntN(4)]
		wait := []time.Duration{0, 3 * time.Millisecond, lock.Forever, lock.Forever}[random.IntN(4)]
		work := time.Duration(random.IntN(4000)) * time.Microsecond
		shared, acquire := random.IntN(2) == 0 && r.Shared, locker.LockWithin
		if shared {
			acquire = locker.RLockWithin
		}

		called := time.Since(start)
		held, err := acquire(r.ctx, wait, names...)
		if errors.Is(err, lock.ErrBusy) && wait != lock.Forever {
			continue
		}
		r.granted(held, err)
		record(names, step{shared: shared}, called)
		time.Sleep(work)
		called = time.Since(start)
		r.unlock(held)
		record(names, step{shared: shared, unlock: true}, called)
	}
	return history
}

// mutexModel is a read-write mutex for each name. Its state is the number of
// readers, or -1 for a writer.
func mutexModel() porcupine.Model {
	const free, writer = 0, -1
	return porcupine.Model{
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byName := map[string][]porcupine.Operation{}
			for _, operation := range history {
				name := operation.Input.(step).name
				byName[name] = append(byName[name], operation)
			}
			return slices.Collect(maps.Values(byName))
		},
		Init: func() any { return free },
		Step: func(state, input, _ any) (bool, any) {
			switch readers, s := state.(int), input.(step); {
			case s.shared && s.unlock:
				return readers > free, readers - 1
			case s.shared:
				return readers >= free, readers + 1
			case s.unlock:
				return readers == writer, free
			default:
				return readers == free, writer
			}
		},
	}
}
