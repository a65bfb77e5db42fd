package intake

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
)

// links finds the repository of each blocker. It refuses one that Colony could not, or should not, follow.
func (r request) links(ctx context.Context, source backlog.Source, refs []spec.Ref) (backlog.Links, error) {
	links := backlog.Links{Source: source}
	for _, ref := range refs {
		repo := r.Repo
		if ref.Repo != "" && !strings.EqualFold(ref.Repo, repo.String()) {
			var err error
			repo, err = r.GitHub.Find(ctx, ref.Repo)
			if fault.IsRefusal(err) || (err == nil && repo.Installation != r.Repo.Installation) {
				name := r.Messages.Text.Code(fmt.Sprintf("%s#%d", ref.Repo, ref.Number), 200)
				return links, fault.Refusal("This depends on " + name +
					", which Colony cannot follow: it must be in a repository of the same owner that has Colony installed.")
			} else if err != nil {
				return links, err
			}
			if source == backlog.OnGitHub {
				if private, err := r.GitHub.IsPrivate(ctx, repo); err != nil {
					return links, err
				} else if !private {
					links.Public = append(links.Public, repo.ID)
				}
			}
		}
		links.Blockers = append(links.Blockers, run.Ref{Repo: repo, Number: ref.Number})
	}
	return links, nil
}

func (r request) linksOnGitHub(ctx context.Context) (backlog.Links, error) {
	blockers, err := r.GitHub.Related(ctx, r.Repo, r.Number, github.BlockedBy)
	if err != nil {
		return backlog.Links{}, err
	}
	refs := make([]spec.Ref, len(blockers))
	for i, blocker := range blockers {
		refs[i] = spec.Ref{Repo: blocker.RepoName(), Number: blocker.Number}
	}
	return r.links(ctx, backlog.OnGitHub, refs)
}

// blockersChanged follows a change to an issue's blocked-by links, unless its work has begun.
func (r request) blockersChanged(ctx context.Context) (decision, error) {
	latest, err := r.latestRun(ctx)
	if err != nil || latest == nil || latest.State.Ended() || !latest.Work.InBacklog {
		return nil, err
	}
	links, err := r.linksOnGitHub(ctx)
	if fault.IsRefusal(err) {
		return r.refuse("%s", err), nil
	}
	return always(store.Next{Links: []backlog.Links{links}}), err
}

// withResolution adds to a decision what has become of the change, if anything waits for it.
func (r request) withResolution(ctx context.Context, decide decision) (decision, error) {
	if blocks, err := r.Store.Blocks(ctx, r.Repo.ID, r.Number); err != nil || !blocks {
		return decide, err
	}
	closing, err := r.GitHub.Closing(ctx, r.Repo, r.Number)
	if err != nil {
		return nil, err
	}
	outcome, err := r.Store.BuildOutcome(ctx, r.Repo.ID, r.Number)
	return func(c store.Current) (next store.Next) {
		if decide != nil {
			next = decide(c)
		}
		next.Resolution = closing.Resolution(outcome)
		return next
	}, err
}
