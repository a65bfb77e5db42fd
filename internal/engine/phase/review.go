package phase

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

func init() {
	defined[run.ReviewPhase] = review
	expects[reviewAnswer]("review")
}

// review has the reviewer personas read the change at once, and merges what they find.
func review(ctx context.Context, a attempt) (_ run.Outcome, err error) {
	work := a.Run.Work
	last := *cmp.Or(work.LastReview, &evidence.PreviousReview{})
	round := last.Round
	if round.Subject != work.Subject() || len(work.Rounds) > 0 { // what has been reviewed is not paid for again
		round, err = convene(ctx, a, last)
	}
	round.Subject, round.Commit = work.Subject(), work.Head.SHA
	return run.Reviewed{Round: round.Following(last)}, err
}

func convene(ctx context.Context, a attempt, last evidence.PreviousReview) (round evidence.Round, _ error) {
	work, previous := a.Run.Work, last.Round
	if n := len(work.Rounds); n > 0 {
		previous = work.Rounds[n-1]
	}
	seen := vcs.Commit{SHA: previous.Commit, Tree: previous.Subject.Tree}
	canCompare, from := seen.SHA != "" && a.Mirror.Has(ctx, seen), a.Run.JudgedFrom()
	if canCompare && len(work.Rounds) == 0 && len(last.Round.Blockers()) == 0 {
		from = seen
	}
	size, err := measure(ctx, a, from)
	var paths []string // to leave out the files that only a merge of the base branch has changed
	if err == nil && len(work.Rounds) == 0 && last.Round.Subject.MergeBase != work.MergeBase.SHA {
		paths, err = a.ChangedBy(ctx, work.Head)
	}
	if err != nil {
		return round, err
	}

	reviewers, why := a.Run.Panel(size)
	prose := a.Run.CriteriaToJudge()
	_, mustJudge := agent.Provider(a.Run.Policy.Agents[a.Run.Phase].Runner) // the command runner's contract is narrower
	answers, err := call.AskPanel(reviewers, func(persona run.Persona) (reviewAnswer, error) {
		p := a.prompts.As("review", persona)
		if len(reviewers) == 1 && !work.Full() {
			p.Viewpoints("You are the only reviewer, so also take these viewpoints", a.Run.Policy.Reviewers()[1:])
		}
		p.Plan()
		p.Checks()
		p.Data("Criteria for you to judge",
			prompt.Numbered(prose, func(n int, c evidence.Criterion) string { return fmt.Sprintf("%d. %s", n, c.Text) }))
		p.Change(ctx)
		p.Data("Earlier findings; to repeat one that has an [ID], give that ID in `repeats`",
			citable(last.Open())+prompt.Rounds(work.Rounds))
		p.Data("Earlier findings that a maintainer has settled, and that are not to be raised again", citable(last.Settled()))
		if len(work.Rounds) > 0 || work.LastReview != nil {
			p.Instruct("later-rounds")
		}
		if canCompare {
			p.Diff(ctx, "What has changed since the last round", "delta.diff", seen, work.Head, paths...)
		}
		return call.Ask(ctx, a.agents, p, func(r reviewAnswer) error { return r.judges(len(prose), mustJudge) })
	})
	var panel reviewAnswer
	binding := prose
	if a.Run.CriteriaGiveWay() {
		binding = nil
	}
	round.PanelWhy = why
	for i, answer := range answers {
		verdict, found := answer.read(reviewers[i].Role, binding)
		round.Verdicts, round.Findings = append(round.Verdicts, verdict), append(round.Findings, found...)
		panel.Criteria = append(panel.Criteria, answer.Criteria...)
	}
	round.Findings, round.Criteria = evidence.MergeFindings(round.Findings), panel.results(prose)
	return round, err
}

func measure(ctx context.Context, a attempt, from vcs.Commit) (run.DiffSize, error) {
	changes, err := a.Mirror.Changes(ctx, from, a.Run.Work.Head)
	if err != nil {
		return run.DiffSize{}, err
	}
	patch, err := a.Mirror.Patch(ctx, from.Tree, a.Run.Work.Head.Tree)
	_, generated, failed := a.SortOut(ctx, patch)
	return run.DiffSize{
		Paths: workspace.Paths(changes), Lines: workspace.Lines(patch.Files), Generated: workspace.Lines(generated),
		Binary: patch.Binary(),
	}, cmp.Or(err, failed)
}

func citable(list []evidence.Finding) string {
	return prompt.Lines(list, func(f evidence.Finding) string {
		return fmt.Sprintf("- [%s] %s at %s: %s", f.ID, f.Severity(), f.Place(), f.Message)
	})
}

type verdict struct {
	Verdict string `json:"verdict" enum:"approve,request_changes"`
	Summary string `json:"summary"`
}

type finding struct {
	Path     string `json:"path,omitempty" jsonschema:"From the repository's root; empty for none."`
	Line     int    `json:"line,omitempty" jsonschema:"In the file as it is in the checkout; 0 for none."`
	Severity string `json:"severity" enum:"blocker,suggestion"`
	Message  string `json:"message"`
}

type reviewAnswer struct {
	verdict
	Criteria []criterionAnswer `json:"criteria,omitempty" jsonschema:"One for each numbered criterion."`
	Findings []struct {
		finding
		Repeats string `json:"repeats,omitempty" jsonschema:"An earlier finding's ID, if this is the very same fault."`
	} `json:"findings,omitempty" max:"100"`
}

type criterionAnswer struct {
	Criterion int    `json:"criterion" jsonschema:"The criterion's number."`
	Met       bool   `json:"met"`
	Evidence  string `json:"evidence"`
}

func (f finding) read() evidence.Finding {
	return evidence.Finding{Path: repoPath(f.Path), Line: f.Line, Blocker: f.Severity == "blocker", Message: f.Message}
}

// repoPath undoes the ways in which agents' own tools spell a path.
func repoPath(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(name), "/workspace/"), "./")
}

// weigh resolves an answer that contradicts itself against approval.
func (v verdict) weigh(persona string, found []evidence.Finding) (evidence.Verdict, []evidence.Finding) {
	result := evidence.Verdict{Persona: persona, Approved: v.Verdict == "approve", Summary: v.Summary}
	if !result.Approved && len(found) == 0 {
		found = []evidence.Finding{{Blocker: true, Message: cmp.Or(v.Summary, "Changes were requested without a reason.")}}
	}
	result.Approve = result.Approved
	for i, f := range found {
		found[i].Personas, result.Approve = []string{persona}, result.Approve && !f.Blocker
	}
	return result, found
}

func (r reviewAnswer) read(persona string, prose []evidence.Criterion) (evidence.Verdict, []evidence.Finding) {
	var found []evidence.Finding
	for i, f := range r.Findings {
		found = append(found, f.read())
		found[i].ID = strings.Trim(f.Repeats, "[] ")
	}
	for _, c := range r.results(prose).Unmet() {
		found = append(found, evidence.Finding{Blocker: true, Message: "This criterion is not met: " + c.Text + " " + c.Got})
	}
	return r.weigh(persona, found)
}

// on returns the answer's result for a criterion, by its index. Of two, the worse counts.
func (r reviewAnswer) on(index int) (result criterionAnswer, found bool) {
	for _, c := range r.Criteria {
		if c.Criterion == index+1 && (!found || !c.Met) {
			result, found = c, true
		}
	}
	return result, found
}

// results has one for each criterion that was judged.
func (r reviewAnswer) results(prose []evidence.Criterion) (results evidence.Criteria) {
	for i, criterion := range prose {
		if c, judged := r.on(i); judged {
			results = append(results, evidence.CriterionResult{Criterion: criterion, Holds: c.Met, Got: c.Evidence})
		}
	}
	return results
}

// judges refuses an answer that passes over a criterion, unless it may pass over all of them, and does.
func (r reviewAnswer) judges(count int, must bool) error {
	for i := range count {
		if _, found := r.on(i); !found && (must || len(r.Criteria) > 0) {
			return fmt.Errorf("criteria has no result for criterion %d", i+1)
		}
	}
	return nil
}
