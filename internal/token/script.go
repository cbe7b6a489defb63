package token

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"
)

// maxDoublings makes 64 the most tokens in one run of a script.
const maxDoublings = 6

// A script is written for one token. Starting a script costs Redis as much as running it, so a crowd's tokens
// share a run. A loop would do, but managed clusters refuse KEYS[i]: they must see each key's number in the text.
// So the text is repeated, with its numbers moved up.
type script struct {
	// times[n] serves 2ⁿ tokens. All but the first answer with a list, in which a failure is its message.
	times [maxDoublings + 1]*redis.Script
}

func newScript(source string, keys, args int) *script {
	s := &script{}
	s.times[0] = redis.NewScript(source)
	for n := 1; n <= maxDoublings; n++ {
		s.times[n] = redis.NewScript(repeat(source, keys, args, 1<<n))
	}
	return s
}

var (
	comment   = regexp.MustCompile(`(?m)^--.*\n`)
	parameter = regexp.MustCompile(`(KEYS|ARGV)\[\d\]`)
)

func repeat(source string, keys, args, times int) string {
	source = comment.ReplaceAllString(source, "")
	var text strings.Builder
	text.WriteString("local answers, _ = {}\n")
	for i := range times {
		body := parameter.ReplaceAllStringFunc(source, func(name string) string {
			number, _ := strconv.Atoi(name[5:6])
			return fmt.Sprintf("%s[%d]", name[:4], number+i*map[string]int{"KEYS": keys, "ARGV": args}[name[:4]])
		})
		fmt.Fprintf(&text, "_, answers[%d] = pcall(function()\n%send)\n", i+1, body)
	}
	return text.String() + "return answers\n"
}
