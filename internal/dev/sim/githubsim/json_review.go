package githubsim

import (
	"fmt"
	"strings"
	"time"
)

type reviewJSON struct {
	identity
	User              userJSON  `json:"user"`
	AuthorAssociation string    `json:"author_association"`
	Body              string    `json:"body"`
	State             string    `json:"state"`
	CommitID          string    `json:"commit_id"`
	SubmittedAt       time.Time `json:"submitted_at,omitzero"`
	HTMLURL           string    `json:"html_url"`
	PullRequestURL    string    `json:"pull_request_url"`
	Links             struct {
		HTML        hrefJSON `json:"html"`
		PullRequest hrefJSON `json:"pull_request"`
	} `json:"_links"`
}

func (r *review) json() reviewJSON {
	review := reviewJSON{
		identity:          identify("PRR", r.id),
		User:              r.pull.repo.server.userJSON(r.Author),
		AuthorAssociation: association,
		Body:              r.Body,
		State:             reviewStates[r.Event],
		CommitID:          r.CommitID,
		HTMLURL:           fmt.Sprintf("%s#pullrequestreview-%d", r.pull.htmlURL(), r.id),
		PullRequestURL:    r.pull.pullURL(),
	}
	if !r.pending() {
		review.SubmittedAt = r.created
	}
	review.Links.HTML.Href, review.Links.PullRequest.Href = review.HTMLURL, review.PullRequestURL
	return review
}

// reviewEventJSON is a review as webhooks have it: in a lower-case state, and
// with null for no body.
type reviewEventJSON struct {
	reviewJSON
	Body *string `json:"body"`
}

func (r *review) eventJSON() reviewEventJSON {
	review := r.json()
	review.State = strings.ToLower(review.State)
	return reviewEventJSON{review, orNull(r.Body)}
}
