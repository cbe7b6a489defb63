package lab

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"strings"

	"lockstock/internal"
)

// A Declaration names a function, a method or a variable in [internal.Source], or else a whole file.
type Declaration struct{ File, Name string }

// SourceOfStrategy relies on a strategy having a file of its name, unless it is a lock backend.
func SourceOfStrategy(name string) Declaration {
	file := "stock/" + name + ".go"
	if _, err := fs.Stat(internal.Source, file); err != nil {
		file = "stock/locked.go"
	}
	return Declaration{file, "Guard"}
}

// Source returns the shipping code that is the lesson's fix, with its comment.
func (l Lesson) Source() (Source, error) {
	text, err := internal.Source.ReadFile(l.FixCode.File)
	source := Source{File: "internal/" + l.FixCode.File, Line: 1, Code: strings.TrimSpace(string(text))}
	if err != nil || l.FixCode.Name == "" {
		return source, err
	}
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, source.File, text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return Source{}, err
	}
	for _, declared := range file.Decls {
		if name, comment := nameOf(declared); name == l.FixCode.Name {
			from, to := positions.Position(declared.Pos()), positions.Position(declared.End())
			if comment != nil {
				from = positions.Position(comment.Pos())
			}
			source.Line, source.Code = from.Line, string(text[from.Offset:to.Offset])
			return source, nil
		}
	}
	return Source{}, fmt.Errorf("%s no longer declares %s", source.File, l.FixCode.Name)
}

func nameOf(declared ast.Decl) (string, *ast.CommentGroup) {
	switch d := declared.(type) {
	case *ast.FuncDecl:
		return d.Name.Name, d.Doc
	case *ast.GenDecl:
		if value, ok := d.Specs[0].(*ast.ValueSpec); ok {
			return value.Names[0].Name, d.Doc
		}
	}
	return "", nil
}
