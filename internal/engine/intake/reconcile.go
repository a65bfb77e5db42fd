package intake

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/discussion"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// reconcile reads how a pull request stands, and does what that calls for.
func (r request) reconcile(ctx context.Context) (decision, error) {
	known, err := r.Store.Pull(ctx, r.Repo.ID, r.Number)
	if err != nil {
		return nil, err
	}
	rec, isNew := pr.Reconciler{Patience: r.CIPatience, Breaker: r.Breaker}, known == nil
	if isNew {
		if policy, err := r.policy(); err != nil || !policy.AutoReview || !r.OnPull {
			return nil, err
		}
		known = &pr.State{}
	}
	if known.Enqueued { // before the facts, or a merge between the two would seem like being dropped
		if rec.InQueue, err = r.GitHub.InQueue(ctx, r.Repo, r.Number); err != nil {
			return nil, err
		}
	}
	if rec.Facts, err = r.pullFacts(ctx); err != nil {
		return nil, err
	}
	if rec.Reviewable, err = r.reviewable(ctx, rec.Facts); err != nil || (isNew && !rec.Reviewable) {
		return nil, err
	}
	threads, learns, err := r.lastThreads(ctx, *known, rec.Facts)
	if err != nil {
		return nil, err
	}
	if isNew {
		*known = known.Seen(rec.Facts, time.Now())
	}
	settling := known.Settling(rec.Facts)
	if reopened := known.Seen(rec.Facts, time.Now()); rec.Open && reopened.Followed() && !settling {
		if rec.Policy, err = r.policy(); err != nil {
			return nil, err
		}
		if rec.Status, err = r.GitHub.PullStatus(ctx, r.Repo, rec.Facts, known.WantsMerge(rec.Policy)); err != nil {
			return nil, err
		}
	}

	byPerson, err := r.personPushed(ctx, *known, rec.Facts)
	if err != nil {
		return nil, err
	}

	return func(c store.Current) store.Next {
		pull := *cmp.Or(c.Pull, known)
		if byPerson {
			pull = pull.PushedByPerson()
		}
		moved := pull.Head != known.Head || pull.MergeHead != known.MergeHead || pull.Enqueued != known.Enqueued
		if moved || (settling && !pull.Settling(rec.Facts)) { // a run has changed it since the facts were read
			return store.Next{Pull: &pull, ReconcileAt: time.Now()}
		}
		rec.Active, rec.Now = c.Active(), time.Now()
		actions := rec.Reconcile(pull)
		var lessons []run.Memory
		if len(threads) > 0 {
			actions.Pull, lessons = actions.Pull.Reckon(threads)
		}
		if actions.Start == run.ReviewFlow {
			actions.Pull.Actor, actions.Pull.Asked = cmp.Or(pull.Actor, rec.Author), &run.Request{
				Number: r.Number, Title: markup.VisibleCharacters(rec.Title), Body: markup.Visible(rec.Body),
			}
		}
		next := r.apply(c, pull, actions)
		next.MaxOpenPRs, next.Memories = rec.Policy.MaxOpenPRs, r.asLessons(lessons, learns)
		return next
	}, nil
}

// reviewable reports whether a pull request gets reviews that nobody has asked for.
// Anyone can open one from a branch that is there, so its author counts.
func (r request) reviewable(ctx context.Context, facts pr.Facts) (bool, error) {
	if facts.Own || !facts.Open {
		return false, nil
	}
	if policy, err := r.policy(); err != nil || !facts.WantsReview(policy) {
		return false, err
	}
	return r.GitHub.CanWrite(ctx, r.Repo, facts.Author)
}

// lastThreads returns those of a pull request that has just been closed, if Colony posted findings on it.
func (r request) lastThreads(
	ctx context.Context, known pr.State, facts pr.Facts,
) (_ []run.Thread, learns bool, _ error) {
	if facts.Open || known.Outcome != pr.StillOpen || known.Reviewed == nil || len(known.Reviewed.Findings) == 0 {
		return nil, false, nil
	}
	policy, err := r.policy()
	threads, failed := discussion.Threads(ctx, r.GitHub, r.ref())
	return threads, policy.Phases.Learn, cmp.Or(err, failed)
}

func (r request) asLessons(lessons []run.Memory, wanted bool) (kept []run.Memory) {
	for _, m := range lessons {
		if m.Text = markup.Cut(r.Messages.Text.Secrets.Redact(markup.OneLine(m.Text)), run.MaxMemory); wanted {
			kept = append(kept, m)
		}
	}
	return kept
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

func (r request) apply(c store.Current, before pr.State, actions pr.Actions) store.Next {
	pull := actions.Pull
	next := store.Next{Pull: &pull, ReconcileAt: actions.RequeueAt}
	if actions.Cancel != "" {
		if pull.Outcome == pr.StillOpen { // what people have queued still stands
			c.Queue, next.Events = nil, handOn(r.ref(), *c.Run, c.Run.Work.Pending())
		}
		next.Moves = cancelAll(c, "", actions.Cancel)
	}
	for _, notice := range actions.Notices {
		body := r.Messages.Text.Line(notice.Text, 4000)
		if pull.Actor != "" {
			body = "@" + pull.Actor + " " + body
		}
		next.Notices = append(next.Notices, run.Notice{Key: notice.Key, Body: body})
	}
	switch {
	case actions.Start == "":
	case c.Epic != nil && (c.Epic.State == run.Paused || c.Epic.State == run.Cancelled):
		// Resuming the epic reconciles this again.
		next.Pull = &before
	case c.RunsLastHour >= maxPullRunsPerHour:
		next.Pull, next.ReconcileAt = &before, time.Now().Add(10*time.Minute)
	default:
		next.Moves = append(next.Moves, run.Start(actions.Start, pull.Automatic(actions.Start, time.Now())))
	}
	return next
}

// refsUpdated has the pull requests that a commit or a branch concerns reconciled, after a pause in which more
// events may arrive. These are the commonest events by far, so all that are waiting are handled at once.
func (r request) refsUpdated(ctx context.Context, event store.InboxEvent) error {
	const batch = 500
	line, err := r.Store.OpenEventsLike(ctx, event, batch)
	if err != nil {
		return err
	}
	var updates []store.RefUpdate
	warm := false
	for _, l := range line {
		var s github.Signal
		if json.Unmarshal(l.Signal, &s) != nil || s.Kind != github.RefUpdated {
			break
		}
		update := refUpdate(s)
		update.EventID = l.ID
		updates, warm = append(updates, update), warm || s.Default
	}
	if warm && r.WarmFor > 0 {
		if err := r.Store.AskForWarming(ctx, event.RepoID, r.WarmFor); err != nil {
			return err
		}
	}
	return r.Store.RefsUpdated(ctx, event.RepoID, updates, time.Now().Add(r.Breaker.Backoff))
}

func refUpdate(s github.Signal) store.RefUpdate {
	return store.RefUpdate{
		Head: s.Commit, Base: s.Branch, RevertedCommits: s.RevertedCommits, RevertedPulls: s.RevertedPulls,
	}
}
