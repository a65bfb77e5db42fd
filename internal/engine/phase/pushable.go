package phase

import (
	"context"
	"fmt"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
)

// pushable returns commits that end in the verified tree and are fit to publish.
// If one on the way holds what a later one took out, such as a secret, a single commit takes their place.
func (a *attempt) pushable(ctx context.Context) ([]run.Commit, error) {
	work := a.run.Work
	commits, err := a.mirror.Commits(ctx, work.Start, work.Head)
	if err != nil {
		return nil, err
	}
	verified := work.CurrentVerification()
	if len(commits) == 0 || verified == nil || commits[len(commits)-1].Tree != verified.Subject.Tree {
		return nil, fmt.Errorf("commit %s does not have the tree that was verified", work.Head.SHA)
	}
	if unfit, err := a.breaksMessageRules(ctx, commits); err != nil {
		return nil, err
	} else if unfit || a.run.Request.Checkout().Trailer != "" {
		return a.squash(ctx, commits[0])
	}
	for _, commit := range commits[:len(commits)-1] {
		violations, err := a.violations(ctx, commit)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(violations, func(v evidence.Violation) bool { return !work.Waived(v) }) {
			return a.squash(ctx, commits[0])
		}
	}
	return commits, nil
}

func (a *attempt) squash(ctx context.Context, first run.Commit) (_ []run.Commit, err error) {
	work := a.run.Work
	draft := workspace.Draft{Parent: work.Start, Incoming: work.Incoming, Merge: work.Merging(), Author: work.Author}
	changed, err := a.changedBy(ctx, work.Head)
	if err != nil {
		return nil, err
	}
	if draft.Message = a.commitMessage(a.run.Title(), a.run.Summary(), changed); a.run.Flow != run.BuildFlow {
		if draft.Message, err = a.mirror.Message(ctx, first); err != nil {
			return nil, err
		}
	}
	if work.MessageRules.Unmet(draft.Message) != "" {
		draft.Message = a.titleMessage()
	}
	head, err := a.mirror.Squash(ctx, work.Head, draft)
	return []run.Commit{head}, err
}

func (a *attempt) breaksMessageRules(ctx context.Context, commits []run.Commit) (bool, error) {
	rules := a.run.Work.MessageRules
	for i := 0; len(rules) > 0 && i < len(commits); i++ {
		if message, err := a.mirror.Message(ctx, commits[i]); err != nil || rules.Unmet(message) != "" {
			return true, err
		}
	}
	return false, nil
}
