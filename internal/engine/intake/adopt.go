package intake

import (
	"cmp"
	"context"
	"crypto/rand"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// firstSweep finds the labels that are waiting in a repository, when the database is new or has been restored.
// Colony's pull requests that it lacks come first, since they say which of those labels have been served.
func (in *Intake) firstSweep(ctx context.Context, repo run.Repo) ([]github.Delivery, error) {
	settings := in.settings(ctx, repo)
	trigger, err := settings.trigger()
	if err != nil {
		return nil, err
	}
	labelled, err := in.GitHub.SweepLabelled(ctx, repo, trigger)
	if err != nil {
		return nil, err
	}
	own, err := in.GitHub.OwnPulls(ctx, repo)
	if err != nil {
		return nil, err
	}
	policy, _ := settings.policy() // the settings have been read
	unrecorded := github.Delivery{ID: "unrecorded-" + rand.Text()}
	for _, pull := range own {
		recent := pull.Open() || time.Since(pull.UpdatedAt) < longestSweep
		if known, err := in.Store.Pull(ctx, repo.ID, pull.Number); err != nil {
			return nil, err
		} else if (known != nil && known.Origin != 0) || (!recent && len(labelled) == 0) {
			continue
		}
		facts, err := in.GitHub.PullFacts(ctx, repo, pull.Number)
		if err != nil {
			return nil, err
		}
		issue := issueOf(facts.Branch, policy)
		waiting := slices.ContainsFunc(labelled, func(d github.Delivery) bool { return d.Signals[0].Number == issue })
		if issue != 0 && (recent || waiting) {
			s := github.Signal{Kind: github.UnrecordedPull, Repo: repo, Number: issue, Pull: pull.Number}
			unrecorded.Signals = append(unrecorded.Signals, s)
		}
	}
	return append([]github.Delivery{unrecorded}, labelled...), nil
}

var issueInBranch = regexp.MustCompile(`(\d+)-`)

// issueOf reads the issue's number from the name of one of Colony's branches, or gives zero.
func issueOf(branch string, policy run.Policy) (number int) {
	if match := issueInBranch.FindStringSubmatch(strings.TrimPrefix(branch, policy.BranchPrefix)); match != nil {
		number, _ = strconv.Atoi(match[1])
	}
	return number
}

// adopt records the build that opened a pull request, so that the pull request is followed and counted.
func (r request) adopt(ctx context.Context) (decision, error) {
	known, err := r.Store.Pull(ctx, r.Repo.ID, r.Pull)
	if err != nil || (known != nil && known.Origin != 0) {
		return nil, err
	}
	facts, err := r.GitHub.PullFacts(ctx, r.Repo, r.Pull)
	if err != nil {
		return nil, err
	}
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil || issue.Title == "" || issue.IsPull() {
		return nil, err
	}
	policy, err := r.policy()
	if err != nil {
		return nil, err
	}
	defaultBranch, err := r.GitHub.DefaultBranch(ctx, r.Repo)

	// Nobody is known to have approved the issue's present text, so later runs get the pull request's.
	asked := run.Request{
		Actor: facts.Assignee, At: facts.Opened, Number: r.Number,
		Title: markup.VisibleCharacters(facts.Title), Body: markup.Visible(facts.Body),
	}
	if facts.Base != cmp.Or(policy.Base, defaultBranch) {
		asked.Base = facts.Base
	}
	return func(c store.Current) store.Next {
		build := run.Run{Request: asked}
		if c.Run != nil && c.Run.Work.Delivered && c.Run.Work.PullRequest != nil && c.Run.Work.PullRequest.Number == r.Pull {
			return store.Next{} // its own build has just recorded it
		}
		active := c.Active()
		if active != nil && active.Flow.OpensPull() && !active.Request.At.After(facts.Opened) &&
			cmp.Or(active.Request.Base, policy.Base, defaultBranch) == facts.Base {
			if active.Phase == run.DeliverPhase && active.State.Scheduled() { // it finds the pull request by itself
				return store.Next{Pull: new(pr.State{}.Seen(facts, time.Now()).Held(pr.LostHold))}
			}
			build = *active
		}
		move := build.Adopt(run.PullRequest{
			Number: facts.Number, Branch: facts.Branch, Base: facts.Base, Head: facts.Head, Draft: facts.Draft,
		})
		pull := cmp.Or(known, &pr.State{}).Seen(facts, time.Now()).Adopted(move.Run)
		pull.Outcome = pr.StillOpen // until it is reconciled
		next := store.Next{Moves: []run.Move{move}, Pull: &pull, ReconcileAt: time.Now()}
		if opened := facts.Opened.UnixMilli(); opened > c.Labelling.At {
			next.Labelling = &backlog.Labelling{At: opened, Swept: true}
		}
		return next
	}, err
}

// served reports whether a command that a sweep has found came before an adopted pull request, and so was carried out.
func (r request) served(ctx context.Context) (bool, error) {
	latest, err := r.latestRun(ctx)
	if err != nil || latest == nil || latest.Cause != run.Adopted {
		return false, err
	}
	facts, err := r.GitHub.PullFacts(ctx, r.Repo, latest.Work.PullRequest.Number)
	return !r.Saw.At.After(facts.Opened), err
}
