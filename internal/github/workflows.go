package github

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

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
func expectationOf(workflow string, pull pr.Facts) (most pr.Expectation) {
	var file struct{ On triggers }
	if yaml.Unmarshal([]byte(workflow), &file) != nil || file.On == nil {
		return pr.PerhapsWorkflow
	}
	if on, named := file.On["pull_request"]; named {
		switch expected := on.expectation(pull.Base); {
		case on.Types == nil || slices.Contains(on.Types, "synchronize"):
			most = expected
		case slices.Contains(on.Types, "opened") || slices.Contains(on.Types, "ready_for_review"):
			most = min(expected, pr.PerhapsWorkflow)
		}
	}
	on, named := file.On["push"]
	onlyTags := len(on.Tags)+len(on.TagsIgnore) > 0 && len(on.Branches)+len(on.BranchesIgnore) == 0
	if named && !onlyTags && !pull.Fork {
		most = max(most, on.expectation(pull.Branch))
	}
	return most
}

// triggers is a workflow's "on": one event, a list of them, or each with its filters.
type triggers map[string]filters

func (t *triggers) UnmarshalYAML(node *yaml.Node) error {
	var events words
	if *t = (triggers{}); node.Decode(&events) == nil {
		for _, event := range events {
			(*t)[event] = filters{}
		}
		return nil
	}
	var each map[string]yaml.Node
	err := node.Decode(&each)
	for event, value := range each {
		var f filters
		_ = value.Decode(&f) // other events have other forms, and without filters it counts as running
		(*t)[event] = f
	}
	return err
}

type filters struct {
	Types, Branches, Tags, Paths words

	BranchesIgnore words `yaml:"branches-ignore"`
	TagsIgnore     words `yaml:"tags-ignore"`
	PathsIgnore    words `yaml:"paths-ignore"`
}

func (f filters) expectation(branch string) pr.Expectation {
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

// words is a list, or one word in its place.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = words{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}
