package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
)

// happening is an entry in a timeline, or a comment on a line.
type happening struct {
	ID          int64     `json:"id"`
	NodeID      string    `json:"node_id"`
	Event       string    `json:"event"`
	Actor       account   `json:"actor"`
	User        account   `json:"user"`
	Body        string    `json:"body"`
	State       string    `json:"state"`
	CreatedAt   time.Time `json:"created_at"`
	SubmittedAt time.Time `json:"submitted_at"`
	Label       struct{ Name string }
}

func (h happening) at() time.Time {
	if h.Event == "reviewed" {
		return h.SubmittedAt
	}
	return h.CreatedAt
}

// Sweep returns what webhooks would have brought about a repository's issues and pull requests since some time.
// While nothing changes it costs one conditional request.
func (a *App) Sweep(ctx context.Context, repo run.Repo, since time.Time) ([]Delivery, error) {
	changed, err := a.changedSince(ctx, repo, since)
	var found []Delivery
	for _, item := range slices.Backward(changed) {
		history, err := a.history(ctx, repo, item)
		if err != nil {
			return nil, err
		}
		found = append(append(found, replay(repo, item, history, func(h happening) bool { return !h.at().Before(since) })...), standing(repo, item))
	}
	return found, wrap(err, "listing what has changed")
}

// SweepLabelled returns the labelling of each open issue that has a label, however long ago that was.
func (a *App) SweepLabelled(ctx context.Context, repo run.Repo, label string) ([]Delivery, error) {
	labelled, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]conversation, *gh.Response, error) {
		return raw[[]conversation](ctx, c, http.MethodGet, "repos/"+repo.String()+"/issues?state=open&labels="+url.QueryEscape(label)+"&"+pageQuery(page), nil)
	})
	var found []Delivery
	for _, item := range slices.Backward(labelled) {
		history, err := a.history(ctx, repo, item)
		if err != nil {
			return nil, err
		}
		all := replay(repo, item, history, func(h happening) bool { return h.Event == "labeled" && strings.EqualFold(h.Label.Name, label) })
		found = append(found, all[max(len(all)-1, 0):]...)
	}
	return found, wrap(err, "listing labelled issues")
}

// OwnPulls lists all the pull requests that Colony has opened, oldest first.
func (a *App) OwnPulls(ctx context.Context, repo run.Repo) ([]Listed, error) {
	self, err := a.Identity(ctx)
	if err != nil {
		return nil, err
	}
	query := url.Values{"state": {"all"}, "creator": {self.Login}, "direction": {"asc"}}
	own, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]Listed, *gh.Response, error) {
		return raw[[]Listed](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/issues?%s&%s", repo, query.Encode(), pageQuery(page)), nil)
	})
	return slices.DeleteFunc(own, func(l Listed) bool { return l.PullRequest == nil }), wrap(err, "listing Colony's pull requests")
}

// history is empty for an issue that has gone since it was listed.
func (a *App) history(ctx context.Context, repo run.Repo, item conversation) ([]happening, error) {
	list := func(path string) ([]happening, error) {
		return readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]happening, *gh.Response, error) {
			return raw[[]happening](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/"+path+"?%s", repo, item.Number, pageQuery(page)), nil)
		})
	}
	all, err := list("issues/%d/timeline")
	if err == nil && item.PullRequest != nil {
		var onLines []happening
		onLines, err = list("pulls/%d/comments")
		all = append(all, onLines...)
		slices.SortStableFunc(all, func(a, b happening) int { return a.at().Compare(b.at()) })
	}
	if IsGone(err) {
		return nil, nil
	}
	return all, wrap(err, fmt.Sprintf("reading the timeline of #%d", item.Number))
}

// replay makes a webhook's payload of each happening, so that one decoder serves for both, and gives both the same keys.
func replay(repo run.Repo, item conversation, history []happening, wanted func(happening) bool) (found []Delivery) {
	item.Comments = 0
	for i, h := range history {
		if h.Event == "commented" {
			item.Comments++
		}
		// If the label is there now, that is on somebody else's word.
		withdrawn := h.Event == "labeled" && slices.ContainsFunc(history[i:], func(later happening) bool { return later.Event == "unlabeled" && later.Label == h.Label })
		if !wanted(h) || withdrawn {
			continue
		}
		item.UpdatedAt = h.at()
		p := payload{Sender: h.User, Issue: item}
		p.Comment.ID, p.Comment.Body, p.Comment.CreatedAt = h.ID, h.Body, h.CreatedAt
		p.Review.ID, p.Review.Body, p.Review.State, p.Review.SubmittedAt = h.ID, h.Body, strings.ToLower(h.State), h.SubmittedAt
		var name string
		switch {
		case (h.Event == "labeled" || h.Event == "unlabeled") && item.PullRequest == nil:
			name, p.Sender, p.Label.Name = "issues."+h.Event, h.Actor, h.Label.Name
		case h.Event == "commented":
			name = "issue_comment.created"
		case h.Event == "reviewed":
			name, p.PullRequest = "pull_request_review.submitted", &item
		case h.Event == "":
			name, p.PullRequest = "pull_request_review_comment.created", &item
		}
		signals := p.signals(name)
		for i := range signals {
			s := &signals[i]
			s.Repo, s.Swept, s.NodeID = repo, true, h.NodeID
		}
		if len(signals) > 0 {
			found = append(found, Delivery{ID: fmt.Sprintf("swept-%s-%d", name, h.ID), Signals: signals})
		}
	}
	return found
}

// standing has intake read the current facts about something that has changed in any way.
func standing(repo run.Repo, item conversation) Delivery {
	s := Signal{Repo: repo, Number: item.Number, OnPull: item.PullRequest != nil, Swept: true}
	d := Delivery{ID: fmt.Sprintf("swept-%d-%d-%s-%d", repo.ID, item.Number, item.State, item.UpdatedAt.Unix())}
	switch {
	case s.OnPull:
		d.Signals = s.as(PullChanged, true)
	case item.State == "open":
		d.Signals = append(s.as(Reopened, true), s.as(Relinked, true)...)
	default:
		d.Signals = s.as(Closed, true)
	}
	return d
}

const editedQuery = `query Edited($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
	... on Issue { lastEditedAt timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt } } } }
	... on PullRequest { lastEditedAt timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt } } } }
} } }`

// EditedSince reports whether the title or the body of an issue or a pull request may have changed after some time.
func (a *App) EditedSince(ctx context.Context, repo run.Repo, number int, since time.Time) (bool, error) {
	type data struct {
		Repository struct {
			IssueOrPullRequest struct {
				LastEditedAt  time.Time
				TimelineItems struct {
					Nodes []struct{ CreatedAt time.Time }
				}
			}
		}
	}
	answer, err := graphQL[data](ctx, a, repo, editedQuery, variables{Owner: repo.Owner, Name: repo.Name, Number: number})
	found := answer.Repository.IssueOrPullRequest
	edited := !found.LastEditedAt.Before(since)
	for _, rename := range found.TimelineItems.Nodes {
		edited = edited || !rename.CreatedAt.Before(since)
	}
	return edited, wrap(err, "asking when the text last changed")
}

const commentEditedQuery = `query CommentEdited($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt } } }`

// CommentEdited reports whether a comment or a review has ever been edited, or is gone. Its updated_at
// does not tell: that can be a second after its creation, and an edit can come within the same second.
func (a *App) CommentEdited(ctx context.Context, repo run.Repo, nodeID string) (bool, error) {
	type data struct {
		Node struct{ LastEditedAt time.Time }
	}
	answer, err := graphQL[data](ctx, a, repo, commentEditedQuery, variables{ID: nodeID})
	if refusal, ok := errors.AsType[graphQLError](err); ok && refusal.kind == "NOT_FOUND" {
		return true, nil
	}
	return !answer.Node.LastEditedAt.IsZero(), wrap(err, "asking whether the comment was edited")
}
