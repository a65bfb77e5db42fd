package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
)

type noTodoFiles struct{}

func (noTodoFiles) Run(ctx context.Context, c *Change) (evidence.Result, error) {
	result := evidence.Check{Name: "No TODO files", Status: evidence.CheckPassed, Summary: "There are none."}
	files, err := c.Mirror.Changes(ctx, c.Run.Work.MergeBase, c.Run.Work.Head)
	for _, f := range files {
		if path.Base(f.Path) == "TODO" && f.New.HasBlob() {
			result.Status, result.Summary = evidence.CheckFailed, "Open an issue instead."
			result.Findings = append(result.Findings, evidence.CheckFinding{Path: f.Path, Message: "must go"})
		}
	}
	return result, err
}

var _ Check = noTodoFiles{}

func TestTheExampleInTheTourCompiles(t *testing.T) {
	tour, err := os.ReadFile("../../docs/architecture.md")
	here, failed := os.ReadFile("check_test.go")
	_, example, _ := strings.Cut(string(tour), "```go\n")
	example, _, _ = strings.Cut(example, "```")
	if err := errors.Join(err, failed); err != nil || example == "" || !strings.Contains(string(here), example) {
		t.Errorf("this file does not have the tour's example (%v):\n%s", err, example)
	}
}

type saying evidence.Check

func (s saying) Run(context.Context, *Change) (evidence.Result, error) { return evidence.Check(s), nil }

func TestAnAddedChecksResultIsKeptWithoutSecrets(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3", 12)
	defer func(usual []Check) { all = usual }(all)
	all = []Check{saying{
		Name: "new", Status: evidence.CheckFailed, Summary: token, Output: token,
		Findings: []evidence.CheckFinding{{Message: token}},
	}}
	found, err := new(Change).Verify(t.Context())
	if failures := found.Failures(); err != nil || len(failures) != 1 || strings.Contains(fmt.Sprint(failures), token) {
		t.Errorf("got %v, %v", failures, err)
	}
}
