package database

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"sync"

	"lockstock/migrations"
)

// declaredNames are the tables, indexes and constraints that the migrations create, and goose's own table.
var declaredNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"migrations": true}
	declaration := regexp.MustCompile(`(?:CREATE TABLE(?: IF NOT EXISTS)?|CREATE(?: UNIQUE)? INDEX|CONSTRAINT) \{(\w+)\}`)
	files, _ := fs.Glob(migrations.Files, "*/*.sql") // neither call can fail on embedded files
	for _, file := range files {
		text, _ := migrations.Files.ReadFile(file)
		for _, match := range declaration.FindAllSubmatch(text, -1) {
			names[string(match[1])] = true
		}
	}
	return names
})

// expand fills in the names in braces. Values travel apart from the SQL, so users' text is never expanded.
func (s *Pools) expand(query string) (string, error) {
	var expanded strings.Builder
	expanded.Grow(len(query) + 64)
	for {
		before, rest, opened := strings.Cut(query, "{")
		expanded.WriteString(before)
		if !opened {
			return expanded.String(), nil
		}
		name, after, closed := strings.Cut(rest, "}")
		phrase, isPhrase := s.dialect.phrases[name]
		switch {
		case closed && isPhrase:
			expanded.WriteString(phrase)
		case closed && declaredNames()[name]:
			expanded.WriteString(s.Prefixed(name))
		default:
			return "", fmt.Errorf("the SQL has {%.40s}, which is neither a phrase of package database nor a name that a migration declares", name)
		}
		query = after
	}
}
