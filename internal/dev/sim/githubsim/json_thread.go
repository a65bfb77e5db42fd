package githubsim

import (
	"cmp"
	"fmt"
	"time"
)

type threadJSON struct {
	NodeID   string              `json:"node_id"`
	Comments []threadCommentJSON `json:"comments"`
}

func (t *thread) json() threadJSON {
	return threadJSON{NodeID: identify("PRRT", t.id()).NodeID, Comments: each(t.comments, (*threadComment).json)}
}

type threadCommentJSON struct {
	identity
	ReviewID          int64     `json:"pull_request_review_id"`
	InReplyToID       int64     `json:"in_reply_to_id,omitempty"`
	Body              string    `json:"body"`
	BodyHTML          string    `json:"body_html,omitempty"`
	Path              string    `json:"path"`
	Line              int       `json:"line"`
	StartLine         int       `json:"start_line,omitempty"`
	Side              string    `json:"side"`
	DiffHunk          string    `json:"diff_hunk"`
	CommitID          string    `json:"commit_id"`
	OriginalCommitID  string    `json:"original_commit_id"`
	User              userJSON  `json:"user"`
	AuthorAssociation string    `json:"author_association"`
	CreatedAt         time.Time `json:"created_at"`
	UpdatedAt         time.Time `json:"updated_at"`
	URL               string    `json:"url"`
	HTMLURL           string    `json:"html_url"`
	PullRequestURL    string    `json:"pull_request_url"`
	Links             struct {
		Self        hrefJSON `json:"self"`
		HTML        hrefJSON `json:"html"`
		PullRequest hrefJSON `json:"pull_request"`
	} `json:"_links"`
}

func (c *threadComment) json() threadCommentJSON {
	t, p := c.thread, c.thread.pull
	comment := threadCommentJSON{
		identity:          identify("PRRC", c.id),
		ReviewID:          c.review.id,
		Body:              c.body,
		Path:              t.opening.Path,
		Line:              t.opening.Line,
		StartLine:         t.opening.StartLine,
		Side:              cmp.Or(t.opening.Side, "RIGHT"),
		DiffHunk:          t.hunk,
		CommitID:          p.head.sha,
		OriginalCommitID:  t.comments[0].review.CommitID,
		User:              p.repo.server.userJSON(c.review.Author),
		AuthorAssociation: association,
		CreatedAt:         c.created,
		UpdatedAt:         c.created,
		URL:               fmt.Sprintf("%s/pulls/comments/%d", p.repo.apiURL(), c.id),
		HTMLURL:           fmt.Sprintf("%s#discussion_r%d", p.htmlURL(), c.id),
		PullRequestURL:    p.pullURL(),
	}
	if c.id != t.id() {
		comment.InReplyToID = t.id()
	}
	links := &comment.Links
	links.Self.Href, links.HTML.Href, links.PullRequest.Href = comment.URL, comment.HTMLURL, comment.PullRequestURL
	return comment
}
