package phase

import (
	"context"
	"fmt"
	"path"
	"slices"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
)

// A diff of at most this many lines, in at most this many files, gets one reviewer.
const trivialLines, trivialFiles = 10, 2

// review has the reviewer personas read the change at once, and merges what they find.
func (a *attempt) review(ctx context.Context) (run.Outcome, error) {
	work := a.run.Work
	last := work.LastReview
	if last == nil {
		last = &evidence.PreviousReview{}
	}
	round := last.Round
	if round.Subject != work.Subject() || len(work.Rounds) > 0 { // what has been reviewed already is not paid for again
		var err error
		if round, err = a.convene(ctx, *last); err != nil {
			return nil, err
		}
	}
	round.Subject, round.Commit = work.Subject(), work.Head.SHA
	return run.Reviewed{Round: round.Following(*last)}, nil
}

func (a *attempt) convene(ctx context.Context, last evidence.PreviousReview) (round evidence.Round, err error) {
	briefing, err := a.briefing(ctx)
	if err != nil {
		return round, err
	}
	work := a.run.Work
	reviewers, err := a.reviewers(ctx, last)
	if err != nil {
		return round, err
	}
	delta, err := a.sinceLastRound(ctx, last, briefing.touched())
	if err != nil {
		return round, err
	}

	prose, code := work.Spec.Prose(), a.sharedCheckout(ctx)
	if !a.run.CanApprove() { // they may not have held before this run, and whoever gives the GO will judge them
		prose = nil
	}
	_, mustJudge := agent.Provider(a.run.Policy.Agents[run.ReviewPhase].Runner) // the command runner's contract is narrower
	replies, err := askPanel(ctx, a, reviewers, func(persona run.Persona) (call[reviewAnswer], error) {
		b, err := briefing.brief(instructions.Review, &persona)
		if err != nil {
			return call[reviewAnswer]{}, err
		}
		b.plan(work)
		b.evidence(work)
		b.data("Criteria for you to judge", each(prose, func(i int, c evidence.Criterion) string { return fmt.Sprintf("%d. %s", i+1, c.Text) }))
		err = a.showChange(ctx, b)
		b.data("Earlier findings; to repeat one that has an [ID], give that ID in `repeats`", citable(last.Open())+earlierRounds(work.Rounds))
		b.data("Earlier findings that a maintainer has settled, and that are not to be raised again", citable(last.Settled()))
		b.diff("What has changed since the last round", "delta.diff", delta)
		return call[reviewAnswer]{brief: b, checkout: code, check: func(r reviewAnswer) error { return r.judges(len(prose), mustJudge) }}, err
	})
	if err != nil {
		return round, err
	}
	for i, reply := range replies {
		verdict, found := reply.read(reviewers[i].Role, prose)
		round.Verdicts, round.Findings = append(round.Verdicts, verdict), append(round.Findings, found...)
	}
	round.Findings, round.Criteria = evidence.MergeFindings(round.Findings), judgedCriteria(prose, replies)
	return round, nil
}

// lastReviewed is the commit that reviewers last saw, in this run or an earlier one, if the mirror still has it.
func (a *attempt) lastReviewed(ctx context.Context, last evidence.PreviousReview) (run.Commit, bool) {
	round := last.Round
	if rounds := a.run.Work.Rounds; len(rounds) > 0 {
		round = rounds[len(rounds)-1]
	}
	commit := run.Commit{SHA: round.Commit, Tree: round.Subject.Tree}
	return commit, round.Commit != "" && a.mirror.Has(ctx, commit)
}

// sinceLastRound leaves out files that only a merge of the base branch has changed.
func (a *attempt) sinceLastRound(ctx context.Context, last evidence.PreviousReview, touched []string) (workspace.Patch, error) {
	from, known := a.lastReviewed(ctx, last)
	if !known {
		return workspace.Patch{}, nil
	}
	var paths []string
	if len(a.run.Work.Rounds) == 0 && last.Round.Subject.MergeBase != a.run.Work.MergeBase.SHA {
		paths = touched
	}
	return a.mirror.Patch(ctx, from.Tree, a.run.Work.Head.Tree, paths...)
}

// reviewers is the whole panel, or only its first when little is new since
// Colony's last delivery. Within a run a panel never shrinks: whoever raised a finding checks its fix.
func (a *attempt) reviewers(ctx context.Context, last evidence.PreviousReview) ([]run.Persona, error) {
	work, all := a.run.Work, a.run.Policy.Reviewers()
	if slices.ContainsFunc(work.Rounds, func(r evidence.Round) bool { return len(r.Verdicts) > 1 }) {
		return all, nil
	}
	if work.Merging() && len(work.Conflicts) <= trivialFiles {
		return all[:1], nil
	}
	from := a.judgedFrom()
	if reviewed, known := a.lastReviewed(ctx, last); known && len(work.Rounds) == 0 && len(last.Round.Blockers()) == 0 {
		from = reviewed
	}
	changes, err := a.mirror.Changes(ctx, from, work.Head)
	if err != nil {
		return nil, err
	}
	patch, err := a.mirror.Patch(ctx, from.Tree, work.Head.Tree)
	isCode := func(c workspace.FileChange) bool {
		return !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(c.Path))
	}
	if (len(changes) <= trivialFiles && patch.Lines() <= trivialLines && !patch.Binary()) || !slices.ContainsFunc(changes, isCode) {
		return all[:1], err
	}
	return all, err
}

// judgedFrom is where the change that the run answers for begins.
func (a *attempt) judgedFrom() run.Commit {
	if a.run.JudgesWhole() {
		return a.run.Work.MergeBase
	}
	return a.run.Work.Start
}

// showChange gives an agent the diff that the run answers for, and the rest of the pull request if there is more.
func (a *attempt) showChange(ctx context.Context, b *brief) error {
	work, from := a.run.Work, a.judgedFrom()
	if from != work.MergeBase {
		before, err := a.mirror.Patch(ctx, work.MergeBase.Tree, from.Tree)
		if err != nil {
			return err
		}
		b.diff("The pull request before this run, for context only", "before.diff", before)
	}
	patch, err := a.mirror.Patch(ctx, from.Tree, work.Head.Tree)
	b.diff("The change", "change.diff", patch)
	b.data("Files in which an agent resolved a merge conflict: check that both sides survived", bullets(work.Conflicts))
	return err
}

func earlierRounds(rounds []evidence.Round) string {
	return each(rounds, func(i int, round evidence.Round) string {
		return fmt.Sprintf("Round %d:\n%s\nThe author's reply: %s\n", i+1, findings(round.Findings), round.Reply)
	})
}
