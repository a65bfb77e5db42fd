package language

import (
	"cmp"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"sort"
	"strings"

	"colony.example/colony/internal/language/source"
)

func lexGo(content []byte) (c source.Code, comments []source.Comment) {
	file := token.NewFileSet().AddFile("", -1, len(content))
	var s scanner.Scanner
	s.Init(file, content, nil, scanner.ScanComments)
	for lastLine := 0; ; {
		pos, kind, literal := s.Scan()
		t := source.Token{Text: literal, Line: file.PositionFor(pos, false).Line, Start: file.Offset(pos)}
		switch {
		case kind == token.EOF:
			return c, comments
		case kind == token.COMMENT:
			comments = append(comments, source.Comment{Text: literal, Line: t.Line})
			continue
		case kind == token.SEMICOLON && literal == "\n":
			continue
		case kind == token.IDENT || kind.IsKeyword():
			t.Kind = source.Word
		case kind == token.STRING || kind == token.CHAR:
			t.Kind, t.Text = source.String, `"`+strings.TrimSuffix(literal[1:], literal[:1])+`"`
		case kind.IsLiteral():
			t.Kind = source.Number
		default:
			t.Text = kind.String()
		}
		t.End = t.Start + len(cmp.Or(literal, t.Text))
		t.NewLine, lastLine = t.Line > lastLine, t.Line+strings.Count(literal, "\n")
		c = append(c, t)
	}
}

var (
	goTestName      = regexp.MustCompile(`^(Test|Fuzz)(\P{Ll}|$)`)
	goExampleOutput = regexp.MustCompile(`(?i)^(//|/\*)\s*(unordered )?output:`)
)

func readGo(f *source.File) {
	// A file with errors still gives the declarations that parse.
	file, _ := parser.ParseFile(token.NewFileSet(), "", f.Content, parser.SkipObjectResolution)
	codeOf := func(n ast.Node) source.Code {
		index := func(pos token.Pos) int {
			return sort.Search(len(f.Code), func(i int) bool { return f.Code[i].Start >= int(pos-file.FileStart) })
		}
		return f.Code[index(n.Pos()):max(index(n.Pos()), index(n.End()))]
	}
	f.Declared = []string{} // the parser knows them better than tokens would
	marks := goConstraints(f)
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			f.Declared = append(f.Declared, n.Name.Name)
			if whole := codeOf(n); n.Body != nil && len(whole) > 0 {
				name := n.Name.Name
				isTest := goTestName.MatchString(name) && name != "TestMain" ||
					strings.HasPrefix(name, "Example") && hasExampleOutput(f, whole)
				body := codeOf(n.Body).Inside(0)
				f.Add(goReceiver(n), name, source.Unit{Code: whole, Body: body, IsTest: isTest, Marks: marks})
			}
			return false
		case *ast.ValueSpec:
			for _, name := range n.Names {
				f.Declared = append(f.Declared, name.Name)
			}
			if whole := codeOf(n); len(whole) > 0 {
				f.Add("", whole[0].Text, source.Unit{Code: whole, Body: whole[1:]})
			}
			return false
		case *ast.TypeSpec:
			f.Declared = append(f.Declared, n.Name.Name)
		case *ast.Field:
			for _, name := range n.Names {
				f.Declared = append(f.Declared, name.Name)
			}
			return false
		}
		return true
	})
}

func goReceiver(f *ast.FuncDecl) string {
	if f.Recv != nil {
		for n := range ast.Preorder(f.Recv) {
			if name, ok := n.(*ast.Ident); ok && !slices.Contains(f.Recv.List[0].Names, name) {
				return name.Name + "."
			}
		}
	}
	return ""
}

// hasExampleOutput tells an example that runs from one that only compiles.
func hasExampleOutput(f *source.File, example source.Code) bool {
	comments := f.CommentsBetween(example[0].Line, example[len(example)-1].Line)
	return slices.ContainsFunc(comments, func(c source.Comment) bool { return goExampleOutput.MatchString(c.Text) })
}

var goUsualTags = regexp.MustCompile(`^(linux|unix|amd64|arm64|gc|cgo|go1\.\d\d?)$`)

// goConstraints marks a file that an ordinary build on Linux leaves out.
func goConstraints(f *source.File) source.Marks {
	if len(f.Code) == 0 {
		return nil
	}
	for _, c := range f.CommentsBetween(0, f.Code[0].Line) {
		if expr, err := constraint.Parse(c.Text); err == nil && !expr.Eval(goUsualTags.MatchString) {
			return source.BuiltOnlyWith(expr.String(), c.Line)
		}
	}
	return nil
}

func goAsserts(_ string, arguments source.Code) bool {
	return arguments.At(0) == "t" && len(arguments.Split(",")) > 2
}
