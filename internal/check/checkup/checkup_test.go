package checkup

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var callers = []string{
	"../../job/prepare/examine.go", "../../server/doctor/app.go", "../../server/doctor/doctor.go",
	"../../server/doctor/live.go", "../../server/doctor/live_github.go", "../../server/doctor/live_agents.go",
	"../../ui/cli/doctor.go",
}

func TestTheNotesAndTheirCallersAgree(t *testing.T) {
	used := map[string]bool{}
	for _, file := range callers {
		syntax, err := parser.ParseFile(token.NewFileSet(), file, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(syntax) {
			call, ok := node.(*ast.CallExpr)
			if !ok || !slices.Contains([]string{"c.Add", "e.Add", "e.failed"}, types.ExprString(call.Fun)) {
				continue
			}
			if name, err := strconv.Unquote(types.ExprString(call.Args[0])); err == nil {
				used[name] = true
				checkNote(t, name, len(call.Args)-1)
			}
		}
	}
	for name := range notes() {
		if !used[name] {
			t.Errorf("nothing makes the note %s", name)
		}
	}
}

func checkNote(t *testing.T, name string, count int) {
	t.Helper()
	values := make([]any, count)
	for i := range values {
		values[i] = "<" + strconv.Itoa(i) + ">"
	}
	var report Report
	report.Add(name, values...) // it panics for want of a value
	n := report.Notes[0]
	if n.Check == "" || n.Detail == "" || !slices.Contains([]Health{OK, Warning, Failed}, n.Health) ||
		(n.Fix == "") != (n.Health == OK) {
		t.Errorf("the note %s is missing or incomplete: %+v", name, n)
	}
	for _, value := range values {
		if !strings.Contains(n.Check+n.Detail+n.Fix, value.(string)) {
			t.Errorf("the note %s does not use the value %s", name, value)
		}
	}
}
