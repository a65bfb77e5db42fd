package proof

import (
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/scanner"
	gotoken "go/token"
	"regexp"
	"slices"
	"strings"
)

func lexGo(content []byte) (c code, comments []comment) {
	file := gotoken.NewFileSet().AddFile("", -1, len(content))
	var s scanner.Scanner
	s.Init(file, content, nil, scanner.ScanComments)
	for lastLine := 0; ; {
		pos, kind, literal := s.Scan()
		t := token{text: literal, line: file.PositionFor(pos, false).Line, start: file.Offset(pos)}
		switch {
		case kind == gotoken.EOF:
			return c, comments
		case kind == gotoken.COMMENT:
			comments = append(comments, comment{literal, t.line})
			continue
		case kind == gotoken.SEMICOLON && literal == "\n":
			continue
		case kind == gotoken.IDENT || kind.IsKeyword():
			t.kind = word
		case kind == gotoken.STRING || kind == gotoken.CHAR:
			t.kind, t.text = text, `"`+strings.TrimSuffix(literal[1:], literal[:1])+`"`
		case kind.IsLiteral():
			t.kind = number
		default:
			t.text = kind.String()
		}
		t.newLine, lastLine = t.line > lastLine, t.line+strings.Count(literal, "\n")
		c = append(c, t)
	}
}

var (
	goTestName      = regexp.MustCompile(`^(Test|Fuzz)(\P{Ll}|$)`)
	goExampleOutput = regexp.MustCompile(`(?i)^(//|/\*)\s*(unordered )?output:`)
)

func (s *source) readGo(content []byte) {
	// A file with errors still gives the declarations that parse.
	file, _ := parser.ParseFile(gotoken.NewFileSet(), "", content, parser.SkipObjectResolution)
	codeOf := func(n ast.Node) code {
		index := func(pos gotoken.Pos) int {
			i, _ := slices.BinarySearchFunc(s.code, int(pos-file.FileStart), func(t token, offset int) int { return t.start - offset })
			return i
		}
		return s.code[index(n.Pos()):max(index(n.Pos()), index(n.End()))]
	}
	marks := s.goConstraints()
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncDecl:
			s.declared = append(s.declared, n.Name.Name)
			if whole := codeOf(n); n.Body != nil && len(whole) > 0 {
				name := n.Name.Name
				isTest := goTestName.MatchString(name) && name != "TestMain" || strings.HasPrefix(name, "Example") && s.hasExampleOutput(whole)
				s.add(unit{name: goReceiver(n) + name, leaf: name, code: whole, body: codeOf(n.Body).inside(0), isTest: isTest, marks: marks})
			}
			return false
		case *ast.ValueSpec:
			for _, name := range n.Names {
				s.declared = append(s.declared, name.Name)
			}
			if whole := codeOf(n); len(whole) > 0 {
				s.add(unit{name: whole[0].text, leaf: whole[0].text, code: whole, body: whole[1:]})
			}
			return false
		case *ast.TypeSpec:
			s.declared = append(s.declared, n.Name.Name)
		case *ast.Field:
			for _, name := range n.Names {
				s.declared = append(s.declared, name.Name)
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
func (s *source) hasExampleOutput(example code) bool {
	return slices.ContainsFunc(s.commentsBetween(example[0].line, example[len(example)-1].line), func(c comment) bool {
		return goExampleOutput.MatchString(c.text)
	})
}

func (s *source) commentsBetween(first, last int) []comment {
	index := func(line int) int {
		i, _ := slices.BinarySearchFunc(s.comments, line, func(c comment, line int) int { return c.line - line })
		return i
	}
	return s.comments[index(first):index(max(first, last+1))]
}

var goUsualTags = regexp.MustCompile(`^(linux|unix|amd64|arm64|gc|cgo|go1\.\d\d?)$`)

// goConstraints marks a file that an ordinary build on Linux leaves out.
func (s *source) goConstraints() []mark {
	if len(s.code) == 0 {
		return nil
	}
	for _, c := range s.commentsBetween(0, s.code[0].line) {
		if expr, err := constraint.Parse(c.text); err == nil && !expr.Eval(goUsualTags.MatchString) {
			return []mark{{testHidden, "is now built only with " + quote(expr.String()), c.line}}
		}
	}
	return nil
}
