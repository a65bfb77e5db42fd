package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

// These let one comment show a whole split. The schemas bound the number of parts.
const maxPartBody, maxTitle = 4 << 10, 200

// partsAnswer is a split, or an audit's follow-ups.
type partsAnswer struct {
	progress
	Issues []run.Part `json:"issues"`
}

// lintIssue is nil for an issue that Colony could build as it stands.
func lintIssue(title, body string, programExists func(string) bool) error {
	if strings.TrimSpace(title) == "" || len(title) > maxTitle || strings.ContainsAny(title, "\r\n") {
		return fmt.Errorf("the title must be one line of at most %d bytes", maxTitle)
	}
	return lintBody(body, programExists)
}

// lintBody is nil for a spec that is complete, and can be used.
func lintBody(body string, programExists func(string) bool) error {
	if !spec.Complete(body) {
		return errors.New("the spec needs a Requirements and an Acceptance Criteria section")
	}
	return lintErrors(spec.Parse(body, programExists))
}

func lintPart(part run.Part, earlier int, programExists func(string) bool) error {
	switch {
	case len(part.Body) > maxPartBody:
		return fmt.Errorf("the body must have at most %d KiB", maxPartBody>>10)
	case len(spec.Parse(part.Body, programExists).DependsOn) > 0:
		return errors.New("the body must have no Depends On section: use depends_on")
	case slices.ContainsFunc(part.DependsOn, func(n int) bool { return n < 1 || n > earlier }):
		return errors.New("it may depend only on issues before it, counted from 1")
	}
	return lintIssue(part.Title, markup.Visible(part.Body), programExists)
}

// askForParts gets issues that depend only on earlier ones, and so form no cycle.
func (a *attempt) askForParts(ctx context.Context, name instructions.Name, least int, inform func(*brief)) (partsAnswer, error) {
	briefing, err := a.briefing(ctx)
	if err != nil {
		return partsAnswer{}, err
	}
	b, err := briefing.brief(name, nil)
	if err != nil {
		return partsAnswer{}, err
	}
	inform(b)
	check := func(p partsAnswer) (problems error) {
		if p.done() && len(p.Issues) < least {
			return fmt.Errorf("there must be at least %d issues", least)
		}
		for i, part := range p.Issues {
			if err := lintPart(part, i, a.programExists(briefing.trusted)); err != nil {
				problems = errors.Join(problems, fmt.Errorf("issue %d: %w", i+1, err))
			}
		}
		return problems
	}
	reply, _, err := ask(ctx, a, call[partsAnswer]{brief: b, checkout: a.readingCheckout, check: check})
	for i, part := range reply.Issues {
		reply.Issues[i] = run.Part{
			Title: markup.VisibleCharacters(part.Title), Body: markup.Visible(part.Body), DependsOn: slices.Compact(slices.Sorted(slices.Values(part.DependsOn))),
		}
	}
	return reply, cmp.Or(err, reply.stop())
}

// decompose has an agent split the issue into parts.
func (a *attempt) decompose(ctx context.Context) (run.Outcome, error) {
	reply, err := a.askForParts(ctx, instructions.Decompose, 2, func(b *brief) {
		b.parts("An earlier split, which was objected to", a.run.Parts())
		if critique := a.run.Work.PlanReview; critique != nil && !critique.Approve {
			b.data("The reviewer's objections", critique.Summary+"\n"+findings(critique.Findings))
		}
	})
	return run.Planned{Plan: run.Plan{Summary: reply.Summary, Parts: reply.Issues}}, err
}

// audit has an agent compare the default branch with the epic.
func (a *attempt) audit(ctx context.Context) (run.Outcome, error) {
	excused, err := a.Store.Excused(ctx, a.change.ID)
	if err != nil {
		return nil, err
	}
	reply, err := a.askForParts(ctx, instructions.Audit, 0, func(b *brief) {
		b.parts("Its sub-issues", a.run.Parts())
		b.data("Those that maintainers chose to leave out", run.Names(excused, a.change.Repo, ", "))
	})
	return run.Audited{Summary: reply.Summary, Gaps: reply.Issues}, err
}

func (b *brief) parts(title string, parts []run.Part) {
	b.data(title, each(parts, func(i int, p run.Part) string {
		name := fmt.Sprint("Issue ", i+1)
		if p.Number != 0 {
			name += fmt.Sprintf(" (#%d)", p.Number)
		}
		return fmt.Sprintf("%s: %s\nDepends on: %v\n%s\n", name, p.Title, p.DependsOn, p.Body)
	}))
}
