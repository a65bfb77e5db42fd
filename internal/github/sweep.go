package github

import (
	"context"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
)

// timelineEvent is an entry in an issue's timeline, or a comment on a line.
type timelineEvent struct {
	Review           // or as much of that as a comment has
	NodeID    string `json:"node_id"`
	Event     string
	Actor     account
	Label     Label
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
	InReplyTo int64     `json:"in_reply_to_id"`
	ReviewID  int64     `json:"pull_request_review_id"`
}

func (e timelineEvent) at() time.Time {
	if e.Event == "reviewed" {
		return e.SubmittedAt
	}
	return e.CreatedAt
}

// Sweep returns what webhooks would have brought about a repository's issues and pull requests since some time.
// While nothing changes it costs one conditional request.
func (a *App) Sweep(ctx context.Context, repo run.Repo, since time.Time) (found []Delivery, _ error) {
	changed, err := a.changedSince(ctx, repo, since)
	for _, item := range slices.Backward(changed) {
		timeline, err := a.timeline(ctx, repo, item)
		if err != nil {
			return nil, err
		}
		found = append(found, replay(repo, item, timeline, func(e timelineEvent) bool { return !e.at().Before(since) })...)
		found = append(found, stateChanged(repo, item))
	}
	return found, wrap(err, "listing what has changed")
}

// SweepLabelled returns the labelling of each open issue that has a label, however long ago that was.
func (a *App) SweepLabelled(ctx context.Context, repo run.Repo, label string) (found []Delivery, _ error) {
	labelled, err := a.labelled(ctx, repo, label)
	for _, item := range slices.Backward(labelled) {
		timeline, err := a.timeline(ctx, repo, item)
		if err != nil {
			return nil, err
		}
		all := replay(repo, item, timeline, puts(label))
		found = append(found, all[max(len(all)-1, 0):]...)
	}
	return found, err
}

// WasLabelled reports whether an issue is listed under a label, and its timeline has that event, whoever caused it.
func (a *App) WasLabelled(ctx context.Context, repo run.Repo, label string) (bool, error) {
	labelled, err := a.labelled(ctx, repo, label)
	if len(labelled) == 0 {
		return false, err
	}
	timeline, err := a.timeline(ctx, repo, labelled[0])
	return slices.ContainsFunc(timeline, puts(label)), err
}

func (a *App) labelled(ctx context.Context, repo run.Repo, label string) ([]Issue, error) {
	found, err := list[Issue](ctx, a.in(repo, "/issues?state=open&labels=%s", url.QueryEscape(label)))
	return found, wrap(err, "listing labelled issues")
}

func puts(label string) func(timelineEvent) bool {
	return func(e timelineEvent) bool { return e.Event == "labeled" && strings.EqualFold(e.Label.Name, label) }
}

// timeline is empty for an issue that has gone since it was listed.
func (a *App) timeline(ctx context.Context, repo run.Repo, item Issue) ([]timelineEvent, error) {
	all, err := list[timelineEvent](ctx, a.in(repo, "/issues/%d/timeline", item.Number))
	if err == nil && item.IsPull() {
		var onLines []timelineEvent
		onLines, err = list[timelineEvent](ctx, a.in(repo, "/pulls/%d/comments", item.Number))
		for _, c := range onLines {
			submitted := func(e timelineEvent) bool { return e.Event == "reviewed" && e.ID == c.ReviewID }
			if i := slices.IndexFunc(all, submitted); i >= 0 && c.CreatedAt.Before(all[i].at()) { // it was a draft until then
				c.CreatedAt = all[i].at()
			}
			all = append(all, c)
		}
		slices.SortStableFunc(all, func(a, b timelineEvent) int { return a.at().Compare(b.at()) })
	}
	if IsGone(err) {
		return nil, nil
	}
	return all, wrap(err, fmt.Sprintf("reading the timeline of #%d", item.Number))
}

// replay makes a webhook's payload of each event, so that one decoder serves for both, and gives both the same keys.
func replay(repo run.Repo, item Issue, timeline []timelineEvent, wanted func(timelineEvent) bool) (found []Delivery) {
	item.Comments = 0
	for i, e := range timeline {
		if e.Event == "commented" {
			item.Comments++
		}
		// If the label is there now, somebody else has asked for that.
		withdrawn := e.Event == "labeled" && slices.ContainsFunc(timeline[i:], func(later timelineEvent) bool {
			return later.Event == "unlabeled" && later.Label.Name == e.Label.Name
		})
		item.UpdatedAt, e.State = e.at(), strings.ToLower(e.State)
		p := payload{Sender: e.User, Issue: item, Review: e.Review, Comment: Comment{
			ID: e.ID, User: e.User, Body: e.Body, InReplyTo: e.InReplyTo, Created: e.CreatedAt, Updated: e.UpdatedAt,
		}}
		name := "issues." + e.Event
		switch e.Event {
		case "labeled", "unlabeled":
			p.Sender, p.Label, withdrawn = e.Actor, e.Label, withdrawn || item.IsPull()
		case "commented":
			name = "issue_comment.created"
		case "reviewed":
			name, p.PullRequest = "pull_request_review.submitted", &item
		case "":
			name, p.PullRequest = "pull_request_review_comment.created", &item
		default:
			continue
		}
		if wanted(e) && !withdrawn {
			found = append(found, swept(repo, e, name, p)...)
		}
		// A comment can be updated a second after it is created, with no edit.
		if kind, isComment := strings.CutSuffix(name, ".created"); isComment &&
			e.UpdatedAt.Sub(e.CreatedAt) > time.Second && wanted(timelineEvent{CreatedAt: e.UpdatedAt}) {
			found = append(found, swept(repo, e, kind+".edited", p)...)
		}
	}
	return found
}

func swept(repo run.Repo, e timelineEvent, name string, p payload) []Delivery {
	signals := p.signals(name)
	for i := range signals {
		s := &signals[i]
		s.Repo, s.Swept, s.NodeID = repo, true, e.NodeID
	}
	if len(signals) == 0 {
		return nil
	}
	return []Delivery{{ID: fmt.Sprintf("swept-%s-%d", name, e.ID), Signals: signals}}
}

// stateChanged has intake read the current facts about something that has changed in any way.
func stateChanged(repo run.Repo, item Issue) Delivery {
	s := Signal{Repo: repo, Number: item.Number, OnPull: item.IsPull(), Swept: true}
	d := Delivery{ID: fmt.Sprintf("swept-%d-%d-%s-%d", repo.ID, item.Number, item.State, item.UpdatedAt.Unix())}
	switch {
	case s.OnPull:
		d.Signals = s.as(PullChanged, true)
	case item.Open():
		d.Signals = append(s.as(Reopened, true), s.as(BlockersChanged, true)...)
		s.Saw = Snapshot{Title: item.Title, Body: item.Body}
		s.Source = fmt.Sprintf("%s-%.4x", d.ID, sha256.Sum256([]byte(item.Title+item.Body))) // a second can hold two edits
		d.Signals = append(d.Signals, s.as(Edited, true)...)
	default:
		d.Signals = s.as(Closed, true)
	}
	return d
}

// sweepPage is small because few issues change between two sweeps.
const sweepPage = 10

// listing is how a repository's issues last stood. It keeps a quiet repository's
// sweeps free for a few bytes, where the response cache would need a whole page.
type listing struct {
	etag   string
	latest time.Time // when any issue last changed
}

// changedSince lists issues and pull requests, the latest first.
func (a *App) changedSince(ctx context.Context, repo run.Repo, since time.Time) (changed []Issue, _ error) {
	a.mu.Lock()
	last := a.listings[repo.ID]
	a.mu.Unlock()
	for number := 1; number != 0; {
		page := a.in(repo, "/issues?state=all&sort=updated&direction=desc").page(number, sweepPage)
		if number == 1 && last.etag != "" && last.latest.Before(since) {
			page = page.withHeader(ifNoneMatch, last.etag)
		}
		var items []Issue
		response, err := page.send(ctx, repeatable, http.MethodGet, nil, &items)
		switch {
		case hasStatus(err, http.StatusNotModified):
			return nil, nil
		case err != nil:
			return nil, err
		case number == 1:
			a.noteListing(repo, response.Header.Get("ETag"), items)
		}
		if old := slices.IndexFunc(items, func(i Issue) bool { return i.UpdatedAt.Before(since) }); old >= 0 {
			return append(changed, items[:old]...), nil
		}
		changed, number = append(changed, items...), response.NextPage
	}
	return changed, nil
}

func (a *App) noteListing(repo run.Repo, etag string, firstPage []Issue) {
	now := listing{etag: etag}
	if len(firstPage) > 0 {
		now.latest = firstPage[0].UpdatedAt
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.listings[repo.ID] = now
}
