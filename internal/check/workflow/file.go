// Package workflow reads a repository's GitHub Actions workflows, to learn what its CI installs and runs for a pull
// request. It runs nothing, and knows no secret and nothing that a pull request says.
package workflow

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/text/collect"
)

const maxFile = 512 << 10

// A File is a workflow, or the description of an action.
type File struct {
	On       Triggers
	Env      value
	Defaults defaults
	Jobs     jobs

	Inputs inputs
	Runs   struct {
		Using string
		Steps []step
	}
}

// Parse reads one. What Colony has no use for is not checked.
func Parse(text string) (f File, err error) {
	if len(text) > maxFile {
		return f, errors.New("it is too large")
	}
	// Only the library's own decoding refuses aliases that would fill the memory.
	if err := yaml.Unmarshal([]byte(text), new(any)); err != nil {
		return f, err
	}
	return f, yaml.Unmarshal([]byte(text), &f)
}

type job struct {
	id string

	Name, If, Uses                   string
	RunsOn                           value `yaml:"runs-on"`
	MayFail                          value `yaml:"continue-on-error"`
	Env, With, Environment, Services value
	Strategy                         value
	Defaults                         defaults
	Steps                            []step
}

// jobs keeps them in the order in which they are written.
type jobs []job

func (all *jobs) UnmarshalYAML(node *yaml.Node) error {
	for pair := range slices.Chunk(node.Content, 2) {
		j := job{id: pair[0].Value}
		if err := pair[len(pair)-1].Decode(&j); err != nil {
			return err
		}
		*all = append(*all, j)
	}
	return nil
}

type defaults struct{ Run shell }

type shell struct {
	Shell string
	Dir   string `yaml:"working-directory"`
}

type step struct {
	shell `yaml:",inline"`

	Name, If, Uses, Run string
	MayFail             value `yaml:"continue-on-error"`
	Env, With           value
}

// inputs are those that an action or a reusable workflow takes.
type inputs map[string]struct{ Default value }

// Triggers is a workflow's "on": one event, a list of them, or each with its filters.
type Triggers map[string]Filters

// UnmarshalYAML takes any of those forms.
func (t *Triggers) UnmarshalYAML(node *yaml.Node) error {
	var events names
	if *t = (Triggers{}); node.Decode(&events) == nil {
		for _, event := range events {
			(*t)[event] = Filters{}
		}
		return nil
	}
	var each map[string]yaml.Node
	err := node.Decode(&each)
	for event, value := range each {
		var f Filters
		_ = value.Decode(&f) // other events have other forms, and without filters it counts as running
		(*t)[event] = f
	}
	return err
}

// Filters narrow the events that start a workflow.
type Filters struct {
	Types, Branches, Tags, Paths names

	BranchesIgnore names `yaml:"branches-ignore"`
	TagsIgnore     names `yaml:"tags-ignore"`
	PathsIgnore    names `yaml:"paths-ignore"`

	Inputs inputs
}

// OnlyTags reports whether a push to a branch starts nothing.
func (f Filters) OnlyTags() bool {
	return len(f.Tags)+len(f.TagsIgnore) > 0 && len(f.Branches)+len(f.BranchesIgnore) == 0
}

// OnEachCommit reports whether a pull request starts the workflow again with each push.
func (f Filters) OnEachCommit() bool {
	return f.Types == nil || slices.Contains(f.Types, "synchronize")
}

var sideBranch = regexp.MustCompile(`^!|/|release`)

// forPulls returns the filters under which an ordinary pull request's commits start the workflow, if they do.
// pull_request_target does not count: it is for workflows that hold secrets, and runs none of the change's code.
func (t Triggers) forPulls() (Filters, bool) {
	if f, named := t["pull_request"]; named && f.OnEachCommit() &&
		(f.Branches == nil || len(collect.Filter(f.Branches, sideBranch.MatchString)) < len(f.Branches)) {
		return f, true
	}
	f, named := t["push"]
	return f, named && !f.OnlyTags() &&
		(f.Branches == nil || slices.Contains(f.Branches, "**") || slices.Contains(f.Branches, "*"))
}

var anyDepth = regexp.MustCompile(`\*\*([^/])`) // as in "**.md"

// globs are the path filters, as a gate takes them.
func (f Filters) globs() []string {
	globs := append(collect.Texts(f.PathsIgnore, func(glob string) string { return "!" + glob }), f.Paths...)
	if strings.ContainsAny(strings.Join(globs, ""), "?+{") { // which mean something else to GitHub
		return nil
	}
	return collect.Texts(globs, func(glob string) string {
		return strings.Replace(anyDepth.ReplaceAllString(glob, "**/*$1"), "!!", "", 1)
	})
}

// names is a list, or one word in its place.
type names []string

func (w *names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*w = names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(w))
}
