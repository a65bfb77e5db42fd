package phase

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

// fix has a fresh agent deal with whatever the work was turned back for, or with what the run was started for.
func (a *attempt) fix(ctx context.Context) (run.Outcome, error) {
	b, err := a.soleBrief(ctx, instructions.Fix)
	if err != nil {
		return nil, err
	}
	work := a.run.Work
	b.plan(work)
	b.rules(a.run)
	b.data("The notes of those who wrote it", bullets(work.Notes))
	if err := a.showChange(ctx, b); err != nil {
		return nil, err
	}

	subject := "Address the review"
	switch {
	case a.run.OnAssignment() && work.Diagnosis != nil:
		subject = "Fix CI"
		logs, err := a.gather(ctx, work.Diagnosis.Failures)
		if err != nil {
			return nil, err
		}
		b.data("What to fix: the CI failure", work.Diagnosis.Excerpts)
		b.logs(logs.logs)
	case a.run.OnAssignment():
		b.note("What to fix", "What the maintainer asks for above, and each of the threads.")
	case work.Rejected():
		subject = "Make the checks pass"
		b.verifyProblems(work)
	default:
		b.reviewProblems(work)
	}
	if work.Objected {
		b.data("What to fix: changes that a maintainer will not allow", violations(work.Unwaived()))
	} else {
		b.data("What to fix: weakened checks", violations(work.FreshTampering()))
	}

	reply, edit, err := a.edit(ctx, b, a.draft(), func(reply editAnswer) string { return cmp.Or(strings.TrimSpace(reply.Title), subject) })
	if err != nil || !a.run.OnAssignment() {
		return run.Fixed{Edit: edit}, err
	}
	return run.Fixed{Edit: edit, Replies: threadReplies(work.Threads, reply)}, nil
}

// threadReplies has one for each thread. Where the agent gave none, its summary stands in, and claims no change.
func threadReplies(threads []run.Thread, given editAnswer) []run.Reply {
	replies := make([]run.Reply, len(threads))
	for i, thread := range threads {
		replies[i] = run.Reply{Thread: thread.ID, Unanswered: true, Text: given.Summary}
		for _, r := range given.Replies {
			if r.Thread == i+1 {
				replies[i] = run.Reply{Thread: thread.ID, Changed: r.Changed, Text: r.Reply}
			}
		}
	}
	return replies
}

func (b *brief) verifyProblems(work run.Work) {
	v := work.CurrentVerification()
	for _, g := range v.Gates {
		if g.Status == evidence.Failed {
			b.data("What to fix: a red gate", fmt.Sprintf("%s %s\n\n$ %s\n%s", g.Name, g.Describe(), g.Command, g.Excerpt))
		}
	}
	for _, c := range v.Owed() {
		b.data("What to fix: an unmet criterion", fmt.Sprintf("%s\n\n%s\n%s", c.Text, c.Got, c.Output))
	}
	if len(v.Owed()) > 0 && work.Assigned {
		b.note("If the two conflict", "Never undo what a maintainer asked for in order to meet a criterion. Change nothing and say so: they will choose.")
	}
	b.data("What to fix: refused files", violations(work.Forbidden()))
}

func (b *brief) reviewProblems(work run.Work) {
	if round := work.CurrentRound(); round != nil && !work.Objected {
		b.data("What to fix: the reviewers' findings", findings(round.Findings))
	}
	if decision := work.CurrentDecision(); decision != nil && decision.Appealed {
		b.data("What to fix: the reasons for the NO-GO", decision.Summary)
	}
}
