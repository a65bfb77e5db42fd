package intake

import (
	"context"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

func (r request) labelled(ctx context.Context) (decision, error) {
	if trigger, err := r.trigger(); err != nil || !strings.EqualFold(r.Label, trigger) {
		return nil, err
	}
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil || !issue.Labels.Has(r.Label) { // taken off again since
		return nil, err
	}
	decide, err := r.authorised(ctx, func(ctx context.Context) (decision, error) {
		if refusal, err := r.ifEdited(ctx); refusal != nil || err != nil {
			return refusal, err
		}
		return r.startOnIssue(ctx, issue, run.BuildFlow, run.Request{})
	})
	labelling := backlog.Labelling{At: r.Saw.At.UnixMilli(), Swept: r.Swept}
	return func(c store.Current) (next store.Next) {
		overtaken := r.predates(c.Run) && c.Run.Request.Actor != ""
		if labelling.Follows(c.Labelling) && !overtaken {
			next = decide(c)
			next.Labelling = &labelling
		}
		return next
	}, err
}

func (r request) unlabelled(ctx context.Context) (decision, error) {
	latest, err := r.latestRun(ctx)
	if err != nil || latest == nil || latest.State.Ended() || r.predates(latest) {
		return nil, err
	}
	if trigger, err := r.trigger(); err != nil || !strings.EqualFold(r.Label, trigger) {
		return nil, err
	}
	return r.cancelUnless(ctx, "The label was removed.", func(i github.Issue) bool { return i.Labels.Has(r.Label) })
}

func (r request) closed(ctx context.Context) (decision, error) {
	if latest, err := r.latestRun(ctx); err != nil || latest == nil || latest.State.Ended() {
		return nil, err
	}
	return r.cancelUnless(ctx, "The issue was closed.", github.Issue.Open)
}

// cancelUnless cancels the run, unless what the signal reports has been undone since.
func (r request) cancelUnless(ctx context.Context, reason string, undone func(github.Issue) bool) (decision, error) {
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil || undone(issue) {
		return nil, err
	}
	return func(c store.Current) store.Next { return store.Next{Moves: cancelAll(c, r.Sender, reason)} }, nil
}
