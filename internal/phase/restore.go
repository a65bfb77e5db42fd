package phase

import (
	"context"
	"fmt"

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
	latest := work.Head
	if work.Carried != nil {
		latest = work.Carried.To
	}
	if !a.mirror.Has(ctx, work.Start) || (work.Trusted != work.Start && !a.mirror.Has(ctx, work.Trusted)) {
		if _, err := a.fetch(ctx); err != nil {
			return err
		}
		if a.run.Flow.OnPull() && !a.mirror.Has(ctx, work.Start) {
			if _, err := a.fetchPull(ctx); err != nil {
				return err
			}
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

// keepCommits stores new commits with the phase's outcome.
func (a *attempt) keepCommits(bundle []byte) {
	if bundle != nil {
		a.keep(commitsArtifact, bundle)
	}
}

// fetch updates the mirror and returns its branches.
func (a *attempt) fetch(ctx context.Context) (map[string]run.Commit, error) {
	remote, err := a.Source.Remote(ctx, a.change.Repo, run.Fetch)
	if err != nil {
		return nil, err
	}
	if err := a.mirror.Fetch(ctx, remote); err != nil {
		return nil, fmt.Errorf("fetching %s: %w", a.change.Repo, err)
	}
	branches, err := a.mirror.Branches(ctx)
	for _, pin := range a.run.Request.Here().Pins {
		if err == nil {
			branches[pin.Name], err = a.mirror.FetchCommit(ctx, remote, pin.SHA)
		}
	}
	return branches, err
}

func (a *attempt) fetchPull(ctx context.Context) (run.Commit, error) {
	remote, err := a.Source.Remote(ctx, a.change.Repo, run.Fetch)
	if err != nil {
		return run.Commit{}, err
	}
	return a.mirror.FetchPull(ctx, remote, a.change.Number)
}
