package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosimple/slug"

	"colony.example/colony/internal/house"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/workspace"
)

const maxSlug = 40

// deliver pushes the work, if there is any, and shows the result. It needs only
// the stored commits, and looks before each write, so it can be repeated from any point.
func (a *attempt) deliver(ctx context.Context) (run.Outcome, error) {
	work := a.run.Work
	if open, err := a.Source.IsOpen(ctx, a.change.Repo, a.change.Number); err != nil || !open {
		return run.Withdrawn{Reason: "It was closed before the work could be delivered."}, err
	}
	if a.run.Flow == run.EpicFlow {
		parts, err := a.Tracker.FileParts(ctx, a.change, a.run)
		return run.Filed{Parts: parts}, err
	}
	d := run.Delivery{Change: a.change, Run: a.run, Base: work.BaseBranch, Branch: work.Branch, Head: work.Head}
	var err error
	switch onto := a.run.Request.Here().Onto; {
	case onto != "" && work.Changed():
		d.Branch = onto
		err = a.pushOnto(ctx, &d)
	case a.run.Flow == run.BuildFlow:
		err = a.pushNewBranch(ctx, &d)
	case work.Changed() && work.Fork:
		return nil, a.offerToFork(ctx, d)
	case work.Changed():
		d.Head, err = a.appendToBranch(ctx)
	}
	if err != nil {
		return nil, err
	}
	pull, err := a.show(ctx, d)
	return run.Delivered{PullRequest: pull}, err
}

func (a *attempt) show(ctx context.Context, d run.Delivery) (_ run.PullRequest, err error) {
	if d.Diff, err = a.mirror.Patch(ctx, a.run.Work.Base.Tree, d.Head.Tree); err != nil {
		return run.PullRequest{}, err
	}
	if d.Changed, err = a.changedBy(ctx, a.run.Work.Head); err != nil {
		return run.PullRequest{}, err
	}
	trusted, err := a.mirror.Tree(ctx, a.run.Work.Trusted)
	if err != nil {
		return run.PullRequest{}, err
	}
	d.Title, d.Template = house.Conform(a.run.Policy.Convention, a.Text.Title(a.run.Title(), 200), d.Changed), house.Template(trusted)
	return a.Destination.Deliver(ctx, d)
}

func (a *attempt) pushNewBranch(ctx context.Context, d *run.Delivery) error {
	branches, err := a.fetch(ctx)
	if err != nil {
		return err
	}
	if _, exists := branches[d.Base]; !exists && a.run.Work.SideBranch {
		return earlyError{run.Withdrawn{Reason: "The base branch was deleted."}}
	} else if !exists { // renamed during the run
		if d.Base, err = a.Source.DefaultBranch(ctx, a.change.Repo); err != nil {
			return err
		}
	}
	// The branch is the one that an earlier attempt pushed, or else a new one. What an earlier run left is never overwritten.
	first, pushed := a.branchStem()+a.slug(), false
	if a.run.Work.SideBranch {
		first += "-" + slug.Make(d.Base)
	}
	d.Branch = first
	for n := 2; !pushed && branches[d.Branch] != (run.Commit{}); n++ {
		if d.Head, pushed, err = a.findPushed(ctx, branches[d.Branch]); err != nil {
			return err
		} else if !pushed {
			d.Branch = fmt.Sprintf("%s-%d", first, n)
		}
	}
	a.run.Work.BaseBranch = d.Base
	// An earlier run can be cancelled just as it opens its pull request.
	if err := a.refuseDuplicate(ctx, branches, d.Branch); err != nil || pushed {
		return err
	}
	return a.pushOnce(ctx, d)
}

// pushOnto creates or extends the branch that was named, unless an earlier attempt has.
func (a *attempt) pushOnto(ctx context.Context, d *run.Delivery) error {
	if pushed, err := a.hasLanded(ctx, d); err != nil || pushed {
		return err
	}
	return a.pushOnce(ctx, d)
}

// pushOnce looks again after a refusal: the push of a server that died may still have been on its way, and have got there first.
func (a *attempt) pushOnce(ctx context.Context, d *run.Delivery) (refusal error) {
	d.Head, refusal = a.push(ctx, d.Branch)
	if _, refused := errors.AsType[run.Refusal](refusal); refused {
		if pushed, err := a.hasLanded(ctx, d); err != nil || pushed {
			return err
		}
	}
	return a.offerIfRefused(ctx, refusal)
}

func (a *attempt) hasLanded(ctx context.Context, d *run.Delivery) (pushed bool, err error) {
	branches, err := a.fetch(ctx)
	if tip, exists := branches[d.Branch]; exists && err == nil {
		var head run.Commit
		if head, pushed, err = a.findPushed(ctx, tip); pushed {
			d.Head = head
		}
	}
	return pushed, err
}

func (a *attempt) appendToBranch(ctx context.Context) (run.Commit, error) {
	head, pushed, err := a.lookAtBranch(ctx)
	if err != nil || pushed {
		return head, err
	}
	head, refusal := a.push(ctx, a.run.Work.Branch)
	if _, refused := errors.AsType[run.Refusal](refusal); !refused {
		return head, refusal
	}
	// It may have been refused because somebody was quicker.
	if head, pushed, err = a.lookAtBranch(ctx); err != nil || pushed {
		return head, err
	}
	return head, a.offerIfRefused(ctx, refusal)
}

// lookAtBranch finds the run's work on the pull request's branch, or else makes sure that nobody has moved the branch.
func (a *attempt) lookAtBranch(ctx context.Context) (head run.Commit, pushed bool, err error) {
	branches, err := a.fetch(ctx)
	tip, exists := branches[a.run.Work.Branch]
	switch {
	case err != nil || tip == a.run.Work.Start:
		return head, false, err
	case !exists:
		return head, false, earlyError{run.Withdrawn{Reason: "The branch was deleted."}}
	}
	if head, pushed, err = a.findPushed(ctx, tip); err == nil && !pushed {
		err = earlyError{run.Overtaken{}}
	}
	return head, pushed, err
}

// findPushed goes by the tree and the trailer, since a commit that GitHub signed has a hash of its own.
func (a *attempt) findPushed(ctx context.Context, tip run.Commit) (run.Commit, bool, error) {
	commits, err := a.mirror.Saying(ctx, a.run.Work.Start, tip, a.trailer())
	if i := slices.IndexFunc(commits, func(c run.Commit) bool { return c.Tree == a.run.Work.Head.Tree }); i >= 0 {
		return commits[i], true, err
	}
	return run.Commit{}, false, err
}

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
	if a.run.Request.Here().Trailer != "" {
		return a.squash(ctx, commits[0])
	}
	for _, commit := range commits[:len(commits)-1] {
		violations, err := a.violations(ctx, commit)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(violations, func(v run.Violation) bool { return !work.Waived(v) }) {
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
	head, err := a.mirror.Squash(ctx, work.Head, draft)
	return []run.Commit{head}, err
}

func (a *attempt) branchStem() string { return a.run.Policy.BranchPrefix + a.numbered("%d-") }

// numbered formats the number. Work that was asked for in a terminal may have none.
func (a *attempt) numbered(format string) string {
	if a.change.Number <= 0 {
		return ""
	}
	return fmt.Sprintf(format, a.change.Number)
}

func (a *attempt) slug() string {
	words := slug.Make(a.run.Request.Title)
	if len(words) > maxSlug {
		words = words[:max(strings.LastIndex(words[:maxSlug+1], "-"), 0)]
	}
	return cmp.Or(words, "issue")
}
