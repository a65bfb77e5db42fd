package phase

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

func init() {
	defined[run.DecomposePhase], defined[run.AuditPhase] = decompose, audit
	expects[auditAnswer]("audit")
	expects[decomposeAnswer]("decompose")
}

// maxPartBody, with the limits on their number, lets one comment show all of an epic's issues.
const maxPartBody = 4 << 10

type issues []struct {
	Title     string `json:"title"`
	Body      string `json:"body" jsonschema:"Markdown."`
	DependsOn []int  `json:"depends_on,omitempty"`
}

type decomposeAnswer struct {
	call.Progress
	Issues issues `json:"issues,omitempty" max:"12"`
}

type auditAnswer struct {
	call.Progress
	Issues issues `json:"issues,omitempty" max:"5"`
}

// decompose has an agent split the issue into parts.
func decompose(ctx context.Context, a attempt) (run.Outcome, error) {
	p := a.prompts.New("decompose")
	p.Parts("An earlier split, which was objected to")
	p.Objections("The reviewer's objections")
	answer, err := call.Ask(ctx, a.agents, p, func(d decomposeAnswer) error {
		if d.Done() && len(d.Issues) < 2 {
			return errors.New("there must be at least 2 issues")
		}
		return d.Issues.lint(a.Programs(ctx))
	})
	return run.Planned{Plan: run.Plan{Summary: answer.Summary, Parts: answer.Issues.parts()}}, err
}

// audit has an agent compare the default branch with the epic.
func audit(ctx context.Context, a attempt) (run.Outcome, error) {
	excused, err := a.Store.Excused(ctx, a.ID)
	if err != nil {
		return nil, err
	}
	p := a.prompts.New("audit")
	p.Parts("Its sub-issues")
	p.Data("Those that maintainers chose to leave out", run.Names(excused, a.Repo, ", "))
	answer, err := call.Ask(ctx, a.agents, p, func(gaps auditAnswer) error { return gaps.Issues.lint(a.Programs(ctx)) })
	return run.Audited{Summary: answer.Summary, Gaps: answer.Issues.parts()}, err
}

// lint lets an issue depend only on earlier ones, so that they form no cycle.
func (all issues) lint(programExists func(string) bool) (problems error) {
	for i, issue := range all {
		var err error
		switch {
		case len(issue.Body) > maxPartBody:
			err = fmt.Errorf("the body must have at most %d KiB", maxPartBody>>10)
		case len(spec.Parse(issue.Body, programExists).DependsOn) > 0:
			err = errors.New("the body must have no Depends On section: use depends_on")
		case slices.ContainsFunc(issue.DependsOn, func(n int) bool { return n < 1 || n > i }):
			err = errors.New("it may depend only on issues before it, counted from 1")
		default:
			err = lintIssue(issue.Title, issue.Body, programExists)
		}
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("issue %d: %w", i+1, err))
		}
	}
	return problems
}

func (all issues) parts() (parts []run.Part) {
	for _, issue := range all {
		parts = append(parts, run.Part{
			Title: markup.VisibleCharacters(issue.Title), Body: markup.Visible(issue.Body),
			DependsOn: slices.Compact(slices.Sorted(slices.Values(issue.DependsOn))),
		})
	}
	return parts
}
