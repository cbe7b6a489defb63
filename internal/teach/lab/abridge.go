package lab

import (
	"regexp"
	"strings"
)

// randomID matches a lock's owner or a token.
var randomID = regexp.MustCompile(`[\w-]{26,}`)

// abridgements leave out of a command what is the same in every lesson, or different in every run.
var abridgements = []struct {
	pattern *regexp.Regexp
	with    string
}{
	{regexp.MustCompile("[`\"]"), ""},
	{regexp.MustCompile(`\s+`), " "},
	{regexp.MustCompile(` FORCE INDEX \(\w+\)| INDEXED BY \w+| ORDER BY \w+(, \w+)*`), ""},
	{regexp.MustCompile(`CAST\(\S+ \* 1000 AS \w+\)`), "now"},
	{regexp.MustCompile(`, now AS now_ms|now AS now_ms, | AND now < \d+| AND TRUE| AND -1 IN \(version, -1\)`), ""},
	{regexp.MustCompile(`\w+ = \w+ \+ 0, `), ""},
	{regexp.MustCompile(`\+ -`), "- "},
	{regexp.MustCompile(`','`), "', '"},
	{regexp.MustCompile(`'\d{15}-`), "'"}, // a ticket is the time and its owner
	{regexp.MustCompile(`\b\d{13}\b`), "…"},
	{regexp.MustCompile(`(DELETE FROM outbox) .*`), "$1 …"},
	{regexp.MustCompile(`:\{sku:(\w+)\}`), ":$1"},
	{regexp.MustCompile(`/locks/sku:`), "/"},
}

func (s *stage) abridge(text string) string {
	options := s.scratch.Options
	text = strings.NewReplacer(options.Namespace+":", "", "/"+options.Namespace, "", options.TablePrefix, "").Replace(text)
	for _, a := range abridgements {
		text = a.pattern.ReplaceAllString(text, a.with)
	}
	return randomID.ReplaceAllStringFunc(strings.TrimSpace(text), s.alias)
}

func (s *stage) alias(id string) string {
	if name, known := s.aliases.Load(id); known {
		return name.(string)
	}
	return id
}

// claims names after the actor whatever owner a command of its own brings up.
func (a *actor) claims(command string) {
	for _, id := range randomID.FindAllString(a.stage.abridge(command), -1) {
		a.stage.aliases.LoadOrStore(id, a.Name)
	}
}
