package check

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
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

func TestTheTourShowsThisExample(t *testing.T) {
	tour, err := os.ReadFile("../../docs/architecture.md")
	here, failed := os.ReadFile("check_test.go")
	_, example, _ := strings.Cut(string(tour), "```go\n")
	example, _, _ = strings.Cut(example, "```")
	if err := errors.Join(err, failed); err != nil || example == "" || !strings.Contains(string(here), example) {
		t.Errorf("this file does not have the tour's example (%v):\n%s", err, example)
	}
}

func TestTheExampleFailsOnlyAChangeThatAddsTheFile(t *testing.T) {
	git := exec.CommandContext(t.Context(), "sh", "-ec", `git init -qb without; git commit -qm Begin --allow-empty
		git switch -qc with; touch TODO; git add .; git commit -qm Add`)
	git.Dir, git.Env = t.TempDir(), []string{
		"PATH=" + os.Getenv("PATH"), "EMAIL=a@example.com", "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A",
	}
	mirror, err := (&workspace.Mirrors{Dir: t.TempDir(), Scratch: t.TempDir()}).Open(t.Context(), 1)
	if err := errors.Join(err, git.Run()); err != nil {
		t.Fatal(err)
	}
	fetched := mirror.Fetch(t.Context(), workspace.Remote{URL: git.Dir})
	branches, err := mirror.Branches(t.Context())
	if err := errors.Join(fetched, err); err != nil {
		t.Fatal(err)
	}

	defer func(usual []Check) { all = usual }(all)
	all = []Check{noTodoFiles{}}
	for _, c := range []struct {
		from, to string
		failures int
	}{{"without", "with", 1}, {"with", "without", 0}} {
		change := Change{Mirror: mirror}
		change.Run.Work.MergeBase, change.Run.Work.Head = branches[c.from], branches[c.to]
		if found, err := change.Verify(t.Context()); err != nil || len(found.Failures()) != c.failures {
			t.Errorf("from %s to %s: got %v, %v", c.from, c.to, found.Failures(), err)
		}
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
