package intake

import (
	"context"
	"encoding/json"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// look reads how a pull request stands, and does what that calls for.
func (r request) look(ctx context.Context) (decision, error) {
	known, err := r.Store.Pull(ctx, r.Repo.ID, r.Number)
	if err != nil || known == nil {
		return nil, err
	}
	look := pr.Reconciler{Patience: r.CIPatience, Breaker: r.Breaker}
	if known.Enqueued { // before the facts, or a merge between the two would look like being dropped
		if look.InQueue, err = r.GitHub.InQueue(ctx, r.Repo, r.Number); err != nil {
			return nil, err
		}
	}
	if look.Facts, err = r.GitHub.PullFacts(ctx, r.Repo, r.Number); err != nil {
		return nil, err
	}
	settling := known.Settling(look.Facts)
	if reopened := known.Seen(look.Facts, time.Now()); look.Open && reopened.Followed() && !settling {
		if look.Policy, err = r.policy(); err != nil {
			return nil, err
		}
		if look.Status, err = r.GitHub.Standing(ctx, r.Repo, look.Facts, known.WantsMerge(look.Policy)); err != nil {
			return nil, err
		}
	}

	byPerson, err := r.personPushed(ctx, *known, look.Facts)
	if err != nil {
		return nil, err
	}

	return func(c store.Current) store.Next {
		pull := *c.Pull
		if byPerson {
			pull = pull.PushedByPerson()
		}
		if pull.Head != known.Head || pull.MergeHead != known.MergeHead || pull.Enqueued != known.Enqueued || (settling && !pull.Settling(look.Facts)) { // a run has moved on since the facts were read
			return store.Next{Pull: &pull, LookAt: time.Now()}
		}
		look.Active, look.Now = c.Active(), time.Now()
		next := r.carryOut(c, pull, look.Reconcile(pull))
		next.MaxOpenPRs = look.Policy.MaxOpenPRs
		return next
	}, nil
}

// personPushed goes by the webhook of a push, and without one by the commits: the new ones, and at the merge all.
func (r request) personPushed(ctx context.Context, known pr.State, facts pr.Facts) (bool, error) {
	switch {
	case r.Kind == github.PullPushed && facts.Open:
		return !pr.IsBot(r.Sender), nil
	case facts.Merged && known.Own && known.Outcome == pr.StillOpen && !known.Reworked:
		return r.GitHub.PersonCommitted(ctx, r.Repo, r.Number, "")
	case facts.Open && known.Followed() && known.Head != facts.Head && !known.Settling(facts):
		return r.GitHub.PersonCommitted(ctx, r.Repo, r.Number, known.Head)
	}
	return false, nil
}

func (r request) carryOut(c store.Current, before pr.State, response pr.Actions) store.Next {
	pull := response.Pull
	next := store.Next{Pull: &pull, LookAt: response.RequeueAt}
	if response.Cancel != "" {
		if pull.Outcome == pr.StillOpen { // what people have queued still stands
			c.Queue = nil
		}
		next.Moves = cancelAll(c, "", response.Cancel)
	}
	for _, news := range response.News {
		body := r.Messages.Text.Line(news.Text, 4000)
		if pull.Actor != "" {
			body = "@" + pull.Actor + " " + body
		}
		next.Notices = append(next.Notices, run.Notice{Key: news.Key, Body: body})
	}
	switch {
	case response.Start == "":
	case c.Epic != nil && (c.Epic.State == run.Paused || c.Epic.State == run.Cancelled): // resuming it brings another look
		next.Pull = &before
	case c.RunsLastHour >= maxPullRunsPerHour:
		next.Pull, next.LookAt = &before, time.Now().Add(10*time.Minute)
	default:
		next.Moves = append(next.Moves, run.Start(response.Start, pull.Automatic(response.Start, time.Now())))
	}
	return next
}

// stirred passes news of a commit or a branch on to the pull requests that it concerns, after a pause in which more may gather.
// It is the commonest news by far, so all that is in line is passed on at once.
func (r request) stirred(ctx context.Context, letter store.InboxEvent) error {
	const batch = 500
	line, err := r.Store.Line(ctx, letter, batch)
	if err != nil {
		return err
	}
	var stirs []store.RefUpdate
	for _, l := range line {
		var s github.Signal
		if json.Unmarshal(l.Signal, &s) != nil || s.Kind != github.RefUpdated {
			break
		}
		stir := stirOf(s)
		stir.EventID = l.ID
		stirs = append(stirs, stir)
	}
	return r.Store.RefsUpdated(ctx, letter.RepoID, stirs, time.Now().Add(r.Breaker.Backoff))
}

func stirOf(s github.Signal) store.RefUpdate {
	return store.RefUpdate{Head: s.Commit, Base: s.Branch, RevertedCommits: s.RevertedCommits, RevertedPulls: s.RevertedPulls}
}
