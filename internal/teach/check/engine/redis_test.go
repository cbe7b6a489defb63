package engine

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lockstock/test/support/testenv"
)

func openRedis(t *testing.T) *Redis {
	r, err := OpenRedis(time.Minute)
	testenv.Must(t, err)
	t.Cleanup(r.Close)
	r.Reset()
	return r
}

// do returns the value as JSON, or "error".
func do(t *testing.T, r *Redis, command ...string) string {
	t.Helper()
	reply, err := r.Do(t.Context(), 0, command)
	testenv.Must(t, err)
	if reply.Err != nil {
		return "error"
	}
	text, err := json.Marshal(reply.Value)
	testenv.Must(t, err)
	return string(text)
}

func TestRedisValuesAndTheClock(t *testing.T) {
	r := openRedis(t)
	for _, step := range [][2]string{
		{"set a 1 NX PX 500", `"OK"`}, {"SET a 2 NX", `null`}, {"INCR a", `2`}, {"MGET a b", `["2",null]`}, {"KEYS b", `[]`},
		{"LPUSH a 1", "error"}, {"NOSUCH", "error"}, {"SET b 1 EX 2", `"OK"`}, {"HSET c f v", `1`}, {"EVALSHA 00 0", "error"},
	} {
		if got := do(t, r, strings.Fields(step[0])...); got != step[1] {
			t.Errorf("%s gave %s, want %s", step[0], got, step[1])
		}
	}
	passed := Expiries(r.Read())[0]
	r.Expire(passed)
	if keys := r.Read(); passed != 500*time.Millisecond || len(keys) != 2 || keys[0] != (Key{"b", "1", 1500 * time.Millisecond}) || keys[1] != (Key{"c", `["f" "v"]`, 0}) {
		t.Errorf("after %v it holds %v", passed, keys)
	}
}

func TestAScriptReachesNoFile(t *testing.T) {
	r, file := openRedis(t), filepath.Join(t.TempDir(), "secret.lua")
	testenv.Must(t, os.WriteFile(file, []byte("return 7"), 0o600))
	for _, script := range []string{
		"return dofile(ARGV[1])", "return loadfile(ARGV[1])()", "package.path = ARGV[1] return require('secret')", "print(1) return 7",
	} {
		sha := strings.Trim(do(t, r, "SCRIPT", "LOAD", script), `"`)
		if direct, kept := do(t, r, "EVAL", script, "0", file), do(t, r, "EVALSHA", sha, "0", file); direct != "error" || kept != "error" {
			t.Errorf("%s gave %s and %s", script, direct, kept)
		}
	}
}

func TestCommandsThatCannotBeJudged(t *testing.T) {
	r := openRedis(t)
	for _, command := range [][]string{
		{"blpop", "a", "0"}, {"BLMPOP", "0", "1", "a", "LEFT"}, {"HEXPIREAT", "a", "1", "FIELDS", "1", "f"},
		{"SELECT", "1"}, {"EVAL", "return redis.pcall('select', 1)", "0"},
	} {
		if _, err := r.Do(t.Context(), 0, command); !errors.Is(err, ErrUnsupported) {
			t.Errorf("%q gave %v", command, err)
		}
	}
	r.timeout = time.Millisecond
	if _, err := r.Do(t.Context(), 0, []string{"EVAL", "for i = 1, 3e6 do end", "0"}); !errors.Is(err, ErrEndless) {
		t.Errorf("a long script gave %v", err)
	}
}
