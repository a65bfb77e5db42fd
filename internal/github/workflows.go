package github

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/check/workflow"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// expectedWorkflows reads the base branch's workflows, to tell whether any of them checks a pull request.
func (a *App) expectedWorkflows(ctx context.Context, repo run.Repo, pull pr.Facts) (pr.Expectation, error) {
	most := pr.NoWorkflow
	_, files, err := a.contents(ctx, repo, place{repo.Name, pull.Base, ".github/workflows"})
	for _, entry := range files {
		if kind := path.Ext(entry.GetName()); most == pr.SurelyWorkflow || (kind != ".yml" && kind != ".yaml") {
			continue
		}
		file, _, err := a.contents(ctx, repo, place{repo.Name, pull.Base, entry.GetPath()})
		if err != nil {
			return most, wrap(err, "reading "+entry.GetPath())
		}
		if file != nil {
			text, _ := file.GetContent() // one too large to be sent is unreadable, as below
			most = max(most, expectationOf(text, pull))
		}
	}
	return most, wrap(err, "listing workflows")
}

// expectationOf says whether a workflow runs for a pull request's commits. In any doubt, it may.
func expectationOf(text string, pull pr.Facts) (most pr.Expectation) {
	file, err := workflow.Parse(text)
	if err != nil || file.On == nil {
		return pr.PerhapsWorkflow
	}
	if on, named := file.On["pull_request"]; named {
		switch expected := expectationFor(on, pull.Base); {
		case on.OnEachCommit():
			most = expected
		case slices.Contains(on.Types, "opened") || slices.Contains(on.Types, "ready_for_review"):
			most = min(expected, pr.PerhapsWorkflow)
		}
	}
	on, named := file.On["push"]
	if named && !on.OnlyTags() && !pull.Fork {
		most = max(most, expectationFor(on, pull.Branch))
	}
	return most
}

func expectationFor(f workflow.Filters, branch string) pr.Expectation {
	matches := func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, branch) }
	// GitHub's patterns are not quite globs.
	unusual := func(pattern string) bool {
		return strings.ContainsAny(pattern, "!+?[") ||
			(pattern != "**" && strings.Contains(strings.TrimSuffix(pattern, "/**"), "**"))
	}
	switch {
	case slices.ContainsFunc(slices.Concat(f.Branches, f.BranchesIgnore), unusual):
		return pr.PerhapsWorkflow
	case len(f.Branches) > 0 && !slices.ContainsFunc(f.Branches, matches),
		slices.ContainsFunc(f.BranchesIgnore, matches):
		return pr.NoWorkflow
	case len(f.Paths)+len(f.PathsIgnore) > 0:
		return pr.PerhapsWorkflow
	}
	return pr.SurelyWorkflow
}
