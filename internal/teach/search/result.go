package search

import (
	"cmp"
	"math/big"
	"slices"
)

// Result is what a search found. If it was cut short, the counts are of the schedules that it had covered by then.
type Result struct {
	// Two actors with 35 commands each have more schedules than an int64 can count.
	Schedules *big.Int `json:"schedules"`
	Harmful   *big.Int `json:"harmful"`
	Complete  bool     `json:"complete"`
	CutBy     Cut      `json:"cut_by,omitzero"`
	Runs      int      `json:"runs"` // that were made; pruning spared the rest

	// Shortest is the harmful schedule with the fewest moves. Among equals, it changes between names least often.
	Shortest []string            `json:"shortest,omitempty"`
	Endings  map[Ending]*big.Int `json:"-"` // how many schedules come to each
}

// FoundHarm reports whether any schedule does harm.
func (r Result) FoundHarm() bool { return r.Harmful.Sign() > 0 }

// A Cut is why a search is not complete.
type Cut string

// The first four are the bounds in [Options].
const (
	RunBound  Cut = "runs"
	HarmFound Cut = "harm"
	MoveBound Cut = "moves"
	TimeBound Cut = "time"
	Interrupt Cut = "interrupt"
	Failure   Cut = "error"
)

func (g *graph) result(runs int, cut Cut) Result {
	r := Result{Schedules: new(big.Int), Harmful: new(big.Int), Complete: cut == "", CutBy: cut, Runs: runs, Endings: map[Ending]*big.Int{}}
	if g.root == nil {
		return r
	}
	nodes := g.root.appendChildrenFirst(nil, map[*node]bool{})
	ways := map[*node]*big.Int{g.root: big.NewInt(1)} // from the root to each node
	for _, n := range slices.Backward(nodes) {
		for _, next := range n.next {
			add(ways, next, ways[n])
		}
		if n.ending != nil {
			add(r.Endings, *n.ending, ways[n])
		}
	}
	for ending, count := range r.Endings {
		if r.Schedules.Add(r.Schedules, count); ending.Harmful {
			r.Harmful.Add(r.Harmful, count)
		}
	}
	for way := (shortestWays{}).from(g.root, ""); way != nil && way.rest != nil; way = way.rest {
		r.Shortest = append(r.Shortest, way.move)
	}
	return r
}

func add[K comparable](counts map[K]*big.Int, key K, more *big.Int) {
	if counts[key] == nil {
		counts[key] = new(big.Int)
	}
	counts[key].Add(counts[key], more)
}

// appendChildrenFirst lists each node after all that it leads to.
func (n *node) appendChildrenFirst(list []*node, seen map[*node]bool) []*node {
	if seen[n] {
		return list
	}
	seen[n] = true
	for _, next := range n.next {
		list = next.appendChildrenFirst(list, seen)
	}
	return append(list, n)
}

// A way leads to a harmful ending.
type way struct {
	move           string
	rest           *way // nil at the ending
	moves, changes int
}

// An arrival is a node, and the move that led to it.
type arrival struct {
	at    *node
	after string
}

type shortestWays map[arrival]*way

// from is nil if no harm can follow.
func (known shortestWays) from(n *node, after string) (best *way) {
	if n.ending != nil && n.ending.Harmful {
		return &way{}
	}
	if best, seen := known[arrival{n, after}]; seen {
		return best
	}
	for i, next := range n.next {
		rest := known.from(next, n.moves[i].Name)
		if rest == nil {
			continue
		}
		w := &way{n.moves[i].Name, rest, rest.moves + 1, rest.changes}
		if w.move != after {
			w.changes++
		}
		if best == nil || cmp.Or(w.moves-best.moves, w.changes-best.changes) < 0 {
			best = w
		}
	}
	known[arrival{n, after}] = best
	return best
}
