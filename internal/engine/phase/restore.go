package phase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/workspace"
)

// commitsArtifact is the bundle of a run's commits.
const commitsArtifact = "commits.bundle"

// restore makes sure that the mirror has the run's commits, whichever machine made them.
func (a *attempt) restore(ctx context.Context) error {
	work := a.run.Work
	if !a.run.Prepared() {
		return nil
	}
	latest, footings := work.Head, []run.Commit{work.Start, work.Trusted}
	if work.Carried != nil {
		latest, footings = work.Carried.To, append(footings, work.Carried.From)
	}
	if slices.ContainsFunc(slices.Compact(slices.Clone(footings)), func(c run.Commit) bool { return !a.mirror.Has(ctx, c) }) {
		if err := a.fetchFootings(ctx, append(footings, work.MergeBase)); err != nil {
			return err
		}
	}
	if latest == work.Start || a.mirror.Has(ctx, latest) {
		return nil
	}
	bundle, err := a.Store.Artifact(ctx, a.run.ID, commitsArtifact)
	if err != nil {
		return err
	}
	return a.mirror.Restore(ctx, a.run.ID, workspace.Saved{Head: latest, Bundle: bundle})
}

// fetchFootings also gets the commits that a force-push has taken off their branch, for as long as GitHub keeps them.
func (a *attempt) fetchFootings(ctx context.Context, footings []run.Commit) error {
	if _, err := a.fetch(ctx); err != nil {
		return err
	}
	if a.run.Flow.OnPull() && !a.mirror.Has(ctx, a.run.Work.Start) {
		if _, err := a.fetchPull(ctx); err != nil {
			return err
		}
	}
	for _, commit := range footings {
		if a.mirror.Has(ctx, commit) {
			continue
		}
		remote, err := a.Source.Remote(ctx, a.change.Repo, workspace.Fetch)
		if err == nil {
			_, err = a.mirror.FetchCommit(ctx, remote, commit.SHA)
		}
		if err != nil && strings.Contains(err.Error(), "not our ref") && !a.run.Work.Writing {
			reason := fmt.Sprintf("The work was built on %.7s, which is no longer on GitHub: the history was rewritten.", commit.SHA)
			return earlyError{run.Withdrawn{Reason: reason, Unusable: true}}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// keepCommits stores new commits with the phase's outcome.
func (a *attempt) keepCommits(bundle []byte) {
	if bundle != nil {
		a.keep(commitsArtifact, bundle)
	}
}

// fetch updates the mirror and returns its branches.
func (a *attempt) fetch(ctx context.Context) (map[string]run.Commit, error) {
	remote, err := a.Source.Remote(ctx, a.change.Repo, workspace.Fetch)
	if err != nil {
		return nil, err
	}
	if err := a.mirror.Fetch(ctx, remote); err != nil {
		return nil, fmt.Errorf("fetching %s: %w", a.change.Repo, err)
	}
	branches, err := a.mirror.Branches(ctx)
	for _, pin := range a.run.Request.Checkout().Pins {
		if err == nil {
			branches[pin.Name], err = a.mirror.FetchCommit(ctx, remote, pin.SHA)
		}
	}
	return branches, err
}

func (a *attempt) fetchPull(ctx context.Context) (run.Commit, error) {
	remote, err := a.Source.Remote(ctx, a.change.Repo, workspace.Fetch)
	if err != nil {
		return run.Commit{}, err
	}
	return a.mirror.FetchPull(ctx, remote, a.change.Number)
}
