package github_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"net/http"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

// callers is a transport that notes each line of the package from which a request has come.
type callers struct {
	http.Transport
	lines sync.Map // of "file.go:line"
}

func (c *callers) RoundTrip(r *http.Request) (*http.Response, error) {
	stack := make([]uintptr, 100)
	frames := runtime.CallersFrames(stack[:runtime.Callers(0, stack)])
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if strings.HasPrefix(frame.Function, "colony.example/colony/internal/github.") {
			c.lines.Store(fmt.Sprint(filepath.Base(frame.File), ":", frame.Line), true)
		}
	}
	return c.Transport.RoundTrip(r)
}

// requesters are the functions through which the package reaches the API.
var requesters = []string{"get", "list", "listPages", "create", "add", "write", "send", "call", "graphQL", "queryItem"}

// missed lists the lines of the package's source that call a requester, and from which no request has come.
func (c *callers) missed() (lines []string) {
	files := token.NewFileSet()
	for _, name := range must(filepath.Glob("*.go")) {
		if strings.HasSuffix(name, "_test.go") || name == "conditional.go" { // its add is the cache's
			continue
		}
		for node := range ast.Preorder(must(parser.ParseFile(files, name, nil, 0))) {
			if call, ok := node.(*ast.CallExpr); ok && slices.Contains(requesters, nameOf(call.Fun)) {
				line := fmt.Sprint(name, ":", files.Position(call.Lparen).Line)
				if _, reached := c.lines.Load(line); !reached {
					lines = append(lines, line)
				}
			}
		}
	}
	return lines
}

func nameOf(function ast.Expr) string {
	switch f := function.(type) {
	case *ast.Ident:
		return f.Name
	case *ast.SelectorExpr:
		return f.Sel.Name
	case *ast.IndexExpr:
		return nameOf(f.X)
	}
	return ""
}
