package publish

import (
	"context"
	"errors"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

// CreateLabels gives a repository those of Colony's labels that it lacks. The trigger is the one that starts a build.
func (p *Publisher) CreateLabels(ctx context.Context, repo run.Repo, trigger string) error {
	return p.GitHub.EnsureLabels(ctx, repo, github.Labels{
		{Name: trigger, Color: "b45309", Description: "Have Colony build this"},
		{Name: run.LabelWorking, Color: "1a7f37", Description: "Colony is working on this"},
		{Name: run.LabelWaiting, Color: "8c959f", Description: "Colony's run is waiting or paused"},
		{Name: run.LabelNeedsHuman, Color: "cf222e", Description: "Colony needs a person"},
	})
}

func (p *pass) showLabel(ctx context.Context) error {
	repo, number, wanted := p.Change.Repo, p.Change.Number, p.Run.Label()
	if p.Run.Quiet() {
		if wanted = ""; p.Shown.Label == nil && p.Shown.CommentID == 0 { // it has never had one
			return nil
		}
	}
	var issue github.Issue
	var err error
	if p.Shown.Label != nil {
		issue.Labels = github.Labels{{Name: *p.Shown.Label}}
	} else if issue, err = p.readIssue(ctx); err != nil {
		return err
	}

	p.Shown.Label = nil
	for _, label := range run.StateLabels() {
		if label != wanted && issue.Labels.Has(label) {
			p.wrote, err = true, errors.Join(err, p.GitHub.RemoveLabel(ctx, repo, number, label))
		}
	}
	if wanted != "" && !issue.Labels.Has(wanted) {
		p.wrote, err = true, errors.Join(err, p.GitHub.AddLabel(ctx, repo, number, wanted))
	}
	if err == nil {
		p.Shown.Label = &wanted
	}
	return err
}
