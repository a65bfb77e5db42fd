package publish

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

func (p *Publisher) ensureCheck(ctx context.Context, d pr.Delivery, pull int) error {
	polling, err := p.Store.Polling(ctx)
	if err != nil {
		return err
	}
	check := github.Check{
		Pull: pull, Commit: d.Head.SHA, Key: message.RunKey(d.Run), Conclusion: conclusion(d.Run), Button: !polling,
	}
	check.Title, check.Summary = p.Check(d)
	if p.Dashboard != "" {
		check.Details = fmt.Sprint(p.Dashboard, "/runs/", d.Run.ID)
	}
	for _, f := range findings(d.Run) {
		if f.Path != "" && len(check.Annotations) < github.MaxAnnotations {
			check.Annotations = append(check.Annotations, github.Annotation{
				Path: p.Text.Secrets.Redact(f.Path), Line: max(f.Line, 1), Failure: f.Blocker,
				Title: p.Text.Title(strings.Join(f.Personas, ", "), 200), Message: p.Text.Plain(f.Message, 8000),
			})
		}
	}
	return p.GitHub.EnsureCheck(ctx, d.Change.Repo, check)
}

// conclusion makes every caveat a failure, since GitHub lets a neutral check through a merge rule.
func conclusion(r run.Run) github.Conclusion {
	switch {
	case len(r.Caveats()) > 0:
		return github.Failure
	case len(r.Work.CurrentVerification().Ran()) == 0:
		return github.Neutral
	}
	return github.Success
}

// CheckMergeGroup repeats on a merge group's commit the result that Colony gave its pull request's head, if any.
// Anyone who can push can name a branch like a group's, so the pull request must really be in the queue.
func (p *Publisher) CheckMergeGroup(ctx context.Context, repo run.Repo, number int, commit string) error {
	if queued, err := p.GitHub.InQueue(ctx, repo, number); err != nil || !queued {
		return err
	}
	pull, err := p.GitHub.PullFacts(ctx, repo, number)
	if err != nil {
		return err
	}
	check, err := p.GitHub.OwnCheck(ctx, repo, pull.Head)
	if err != nil || check == nil {
		return err
	}
	check.Pull, check.Commit, check.Key = number, commit, "merge-group"
	check.Summary = message.MergeGroup(pull)
	return p.GitHub.EnsureCheck(ctx, repo, *check)
}
