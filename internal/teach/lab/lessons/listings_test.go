package lessons

import (
	"crypto/sha1"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"runtime/pprof"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"lockstock/internal"
	"lockstock/internal/teach/lab"
	"lockstock/internal/teach/lab/tap"
	"lockstock/test/support/testenv"
)

func TestEveryListingIsFound(t *testing.T) {
	for _, want := range expectations() {
		lesson := mustFind(t, want.id)
		if want.strategy != "" {
			lesson.FixCode = lesson.StrategyCode(want.strategy)
		}
		advice := "correct its listing, in " + strings.ReplaceAll(want.id, "-", "_") + ".go or listings.go"
		for _, listing := range []lab.Listing{lesson.MistakeCode, lesson.FixCode} {
			if !slices.ContainsFunc(listing.Excerpts, func(e lab.Excerpt) bool { return e.Mark != "" }) {
				t.Errorf("%s marks no line of its mistake or of its fix", want.id)
			}
			for _, excerpt := range listing.Excerpts {
				if source, err := excerpt.Source(); err != nil {
					t.Errorf("%s: %v: %s", want.id, err, advice)
				} else if excerpt.Mark != "" && source.Mark == 0 {
					t.Errorf("%s: %q must stand exactly once in %s:%d: %s", want.id, excerpt.Mark, source.File, source.Line, advice)
				}
			}
		}
	}
}

// A marked line of Go must be in a statement that the actor is running as it sends the marked step.
// A marked line of Lua must be in the script that the step runs.
func TestEachMarkedLineSendsItsStep(t *testing.T) {
	for _, want := range expectations() {
		t.Run(strings.TrimSuffix(want.id+"."+want.strategy, "."), func(t *testing.T) {
			t.Parallel()
			settings := embedded(t)
			if want.needs(t) != "" {
				settings = onServers(t)
			}
			settings.RedisURL = "" // located flushes its scripts
			result, err := located(mustFind(t, want.id)).Run(t.Context(), settings, want.strategy)
			testenv.Must(t, err)

			for _, run := range []lab.Run{result.Broken, result.Fixed} {
				at := slices.IndexFunc(run.Steps, func(s lab.Step) bool { return s.Marked })
				if at < 0 {
					t.Fatalf("no step is marked:\n%s", transcript(run))
				}
				for _, source := range run.Code {
					if source.Mark != 0 && !sends(t, source, run.Steps[at].Origin) {
						t.Errorf("%s:%d is marked, but step %d (%s) does not come from it: correct the listing. It comes from:\n%s",
							source.File, source.Mark, at+1, run.Steps[at].Command, run.Steps[at].Origin)
					}
				}
			}
		})
	}
}

var sourceLine = regexp.MustCompile(`internal/\S+\.go:\d+\n`)

// located makes each step's origin the script that it runs, and the lines at which the actor's goroutines stand.
func located(lesson lab.Lesson) lab.Lesson {
	var scripts sync.Map // by SHA-1
	setup := lesson.Setup
	lesson.Setup = func(s *lab.Scheduler) {
		if setup != nil {
			setup(s)
		}
		lab.Must(s.Control.Redis.ScriptFlush(s.Ctx).Err()) // so that the actors send each script's text once
	}
	lesson.Locate = func(a *lab.Actor, c tap.Call) string {
		var profile strings.Builder
		lab.Must(pprof.Lookup("goroutine").WriteTo(&profile, 1))
		scripts.Store(fmt.Sprintf("%x", sha1.Sum([]byte(c.Script))), c.Script)
		script, _ := scripts.LoadOrStore(c.Script, c.Script)
		origin := fmt.Sprintln(script)
		for stack := range strings.SplitSeq(profile.String(), "\n\n") {
			fromTimer := c.Kind == tap.Renew && !strings.Contains(stack, "# labels") // it inherits none
			if fromTimer || strings.Contains(stack, strconv.Quote(a.Label())) {
				origin += strings.Join(sourceLine.FindAllString(stack+"\n", -1), "")
			}
		}
		return origin
	}
	return lesson
}

func sends(t *testing.T, source lab.Source, origin string) bool {
	from, to := statementAround(t, source)
	for line := from; line <= to; line++ {
		if strings.Contains(origin, fmt.Sprintf("%s:%d\n", source.File, line)) {
			return true
		}
	}
	return from == 0 && strings.Contains(origin, strings.Split(source.Code, "\n")[source.Mark-source.Line])
}

// statementAround returns the lines of the innermost Go statement that holds the marked line, or zeros if none does.
func statementAround(t *testing.T, source lab.Source) (from, to int) {
	if !strings.HasSuffix(source.File, ".go") {
		return 0, 0
	}
	text, err := internal.Source.ReadFile(strings.TrimPrefix(source.File, "internal/"))
	testenv.Must(t, err)
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, source.File, text, 0)
	testenv.Must(t, err)
	for node := range ast.Preorder(file) {
		first, last := positions.Position(node.Pos()).Line, positions.Position(node.End()).Line
		if _, isStatement := node.(ast.Stmt); isStatement && first <= source.Mark && source.Mark <= last {
			from, to = first, last
		}
	}
	return from, to
}
