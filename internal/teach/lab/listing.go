package lab

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"

	"lockstock/internal"
)

// A Listing is the code that a lesson shows for its mistake, or for its fix.
type Listing struct {
	Excerpts []Excerpt
	// Step leads to the step that the marked lines send. If empty, that is where it goes wrong, or where the guard acts.
	Step []Sign
}

// An Excerpt names a declaration in [internal.Source]. It holds no line number, so code can move within its package.
type Excerpt struct {
	Path string // a package or a file, from internal/
	Name string // a function, a variable or Type.Method; empty for a whole file
	Mark string // text that stands in one line of it alone; empty for no mark
}

// At returns the listing with the signs that lead to its marked step.
func (l Listing) At(signs ...Sign) Listing {
	l.Step = signs
	return l
}

func (l Listing) mark(run Run) Run {
	signs := l.Step
	if signs == nil {
		signs = []Sign{func(s Step) bool { return s.Failing || s.Guarded }}
	}
	if at, found := follow(signs, run.Steps); found {
		run.Steps[at].Marked = true
	}
	return run
}

func (l Lesson) addCode(broken, fixed *Run) (err error) {
	if broken.Code, err = l.MistakeCode.Sources(); err == nil {
		fixed.Code, err = l.FixCode.Sources()
	}
	return err
}

// shippingCode returns the first excerpt of the fix that is part of the service.
func (l Lesson) shippingCode() (Source, error) {
	for _, e := range l.FixCode.Excerpts {
		if !strings.HasPrefix(e.Path, "teach/") {
			return e.Source()
		}
	}
	return Source{}, nil
}

// Sources reads the excerpts.
func (l Listing) Sources() (sources []Source, err error) {
	sources = make([]Source, len(l.Excerpts))
	for i, e := range l.Excerpts {
		if sources[i], err = e.Source(); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

// Source reads the excerpt, with its comment. A mark that is not found is no error: an exercise edits such lines.
func (e Excerpt) Source() (Source, error) {
	pattern := e.Path
	if path.Ext(pattern) == "" {
		pattern += "/*.go"
	}
	files, err := fs.Glob(internal.Source, pattern)
	if err != nil {
		return Source{}, err
	}
	if len(files) == 0 {
		return Source{}, fmt.Errorf("a lesson shows internal/%s, which has moved, or is not embedded by internal/source.go", e.Path)
	}
	for _, file := range files {
		source, err := e.findIn(file)
		if err != nil || source.Code != "" {
			source.Mark = source.onlyLineWith(e.Mark)
			return source, err
		}
	}
	return Source{}, fmt.Errorf("a lesson shows %s, which internal/%s no longer declares", e.Name, e.Path)
}

func (e Excerpt) findIn(file string) (Source, error) {
	text, err := internal.Source.ReadFile(file)
	source := Source{File: "internal/" + file, Line: 1, Code: strings.TrimSpace(string(text))}
	if err != nil || e.Name == "" {
		return source, err
	}
	positions := token.NewFileSet()
	parsed, err := parser.ParseFile(positions, source.File, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return Source{}, err
	}
	for _, declared := range parsed.Decls {
		if names, comment := namesOf(declared); slices.Contains(names, e.Name) {
			from, to := positions.Position(declared.Pos()), positions.Position(declared.End())
			if comment != nil {
				from = positions.Position(comment.Pos())
			}
			source.Line, source.Code = from.Line, string(text[from.Offset:to.Offset])
			return source, nil
		}
	}
	return Source{}, nil
}

// namesOf returns a method's name both with and without its type.
func namesOf(declared ast.Decl) ([]string, *ast.CommentGroup) {
	switch d := declared.(type) {
	case *ast.FuncDecl:
		if d.Recv == nil {
			return []string{d.Name.Name}, d.Doc
		}
		receiver := ""
		for node := range ast.Preorder(d.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				receiver = cmp.Or(receiver, name.Name)
			}
		}
		return []string{d.Name.Name, receiver + "." + d.Name.Name}, d.Doc
	case *ast.GenDecl:
		if value, ok := d.Specs[0].(*ast.ValueSpec); ok {
			return []string{value.Names[0].Name}, d.Doc
		}
	}
	return nil, nil
}

func (s Source) onlyLineWith(text string) int {
	if text == "" || strings.Count(s.Code, text) != 1 {
		return 0
	}
	before, _, _ := strings.Cut(s.Code, text)
	return s.Line + strings.Count(before, "\n")
}
