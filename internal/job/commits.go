package job

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// CommitsArtifact is the bundle of a run's commits.
const CommitsArtifact = "commits.bundle"

// KeepCommits stores new commits with the outcome.
func (j *Job) KeepCommits(bundle []byte) {
	if bundle != nil {
		j.Keep(CommitsArtifact, bundle)
	}
}

// NextCommit is the run's next commit, but for its files and its message.
func (j *Job) NextCommit() workspace.Draft {
	return workspace.Draft{
		Base: j.Run.Work.Start, Incoming: j.Run.Work.Incoming, Parent: j.Run.Work.Head, Author: j.Run.Work.Author,
		Against:  j.Run.Work.MergeBase,
		Withhold: func(name string) bool { return path.Base(name) == "AGENTS.md" },
	}
}

// maxShownDiff bounds the copy of the change that people are shown.
const maxShownDiff = 2 << 20

// ShownDiff is that copy.
func (j *Job) ShownDiff(patch string) string { return markup.Cut(j.Redact(patch), maxShownDiff) }

// ChangedBy lists the paths in which a commit differs from the merge base.
func (j *Job) ChangedBy(ctx context.Context, commit vcs.Commit) ([]string, error) {
	changes, err := j.Mirror.Changes(ctx, j.Run.Work.MergeBase, commit)
	return workspace.Paths(changes), err
}

// Origin is the repository, with a token to fetch from it.
func (j *Job) Origin(ctx context.Context) (workspace.Remote, error) {
	return j.Target.Remote(ctx, j.Repo, workspace.Fetch)
}

// Fetch updates the mirror and returns its branches.
func (j *Job) Fetch(ctx context.Context) (map[string]vcs.Commit, error) {
	remote, err := j.Origin(ctx)
	if err != nil {
		return nil, err
	}
	defer j.Doing(ctx, "Fetching the repository")()
	if err := j.Mirror.Fetch(ctx, remote); err != nil {
		return nil, fmt.Errorf("fetching %s: %w", j.Repo, err)
	}
	branches, err := j.Mirror.Branches(ctx)
	for _, pin := range j.Run.Request.Checkout().Pins {
		if err == nil {
			branches[pin.Name], err = j.Mirror.FetchCommit(ctx, remote, pin.SHA)
		}
	}
	return branches, err
}

// FetchPull gets the head of the job's pull request.
func (j *Job) FetchPull(ctx context.Context) (vcs.Commit, error) {
	remote, err := j.Origin(ctx)
	if err != nil {
		return vcs.Commit{}, err
	}
	return j.Mirror.FetchPull(ctx, remote, j.Number)
}

// Restore makes sure that the mirror has the run's commits, whichever machine made them.
func (j *Job) Restore(ctx context.Context) error {
	if !j.Run.Prepared() {
		return nil
	}
	work := j.Run.Work
	latest, bases := work.Head, []vcs.Commit{work.Start, work.Trusted}
	if work.Carried != nil {
		latest, bases = work.Carried.To, append(bases, work.Carried.From)
	}
	bases = slices.Compact(bases)
	if slices.ContainsFunc(bases, func(c vcs.Commit) bool { return !j.Mirror.Has(ctx, c) }) {
		if err := j.fetchBases(ctx, append(bases, work.MergeBase)); err != nil {
			return err
		}
	}
	if latest == work.Start || j.Mirror.Has(ctx, latest) {
		return nil
	}
	bundle, err := j.Store.Artifact(ctx, j.Run.ID, CommitsArtifact)
	if err != nil {
		return err
	}
	return j.Mirror.Restore(ctx, j.Run.ID, workspace.Saved{Head: latest, Bundle: bundle})
}

// fetchBases also gets the commits that a force-push has taken off their branch, for as long as GitHub keeps them.
func (j *Job) fetchBases(ctx context.Context, bases []vcs.Commit) error {
	_, err := j.Fetch(ctx)
	if err == nil && j.Run.Flow.OnPull() && !j.Mirror.Has(ctx, j.Run.Work.Start) {
		_, err = j.FetchPull(ctx)
	}
	for _, commit := range bases {
		if err != nil || j.Mirror.Has(ctx, commit) {
			continue
		}
		var remote workspace.Remote
		if remote, err = j.Origin(ctx); err == nil {
			_, err = j.Mirror.FetchCommit(ctx, remote, commit.SHA)
		}
		if err != nil && strings.Contains(err.Error(), "not our ref") && !j.Run.Work.Writing {
			const gone = "The work was built on %.7s, which is no longer on GitHub: the history was rewritten."
			return Exit{run.Withdrawn{Reason: fmt.Sprintf(gone, commit.SHA), Unusable: true}}
		}
	}
	return err
}
