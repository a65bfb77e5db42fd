package githubsim

import (
	"fmt"
	"time"
)

type commentJSON struct {
	identity
	Body              string    `json:"body"`
	BodyHTML          string    `json:"body_html,omitempty"`
	User              userJSON  `json:"user"`
	AuthorAssociation string    `json:"author_association"`
	URL               string    `json:"url"`
	HTMLURL           string    `json:"html_url"`
	IssueURL          string    `json:"issue_url"`
	CreatedAt         time.Time `json:"created_at"`
	UpdatedAt         time.Time `json:"updated_at"`
	ViaApp            *appJSON  `json:"performed_via_github_app"`
}

func (c *comment) json() commentJSON {
	repo, s := c.issue.repo, c.issue.repo.server
	comment := commentJSON{
		identity:          identify("IC", c.id),
		Body:              c.body,
		User:              s.userJSON(c.author),
		AuthorAssociation: association,
		URL:               fmt.Sprintf("%s/issues/comments/%d", repo.apiURL(), c.id),
		HTMLURL:           fmt.Sprintf("%s#issuecomment-%d", c.issue.htmlURL(), c.id),
		IssueURL:          c.issue.issueURL(),
		CreatedAt:         c.created,
		UpdatedAt:         c.updated,
	}
	if c.author == s.Bot() {
		comment.ViaApp = new(s.appJSON(s.app()))
	}
	return comment
}

type reactionJSON struct {
	identity
	Content   string    `json:"content"`
	User      userJSON  `json:"user"`
	CreatedAt time.Time `json:"created_at"`
}

func (s *Server) reactionJSON(r *reaction) reactionJSON {
	return reactionJSON{
		identity: identify("REA", r.id), Content: r.content, User: s.userJSON(s.Bot()), CreatedAt: r.created,
	}
}
