package githubsim

import (
	"fmt"
	"net/url"
	"time"
)

// association is what GitHub shows for a private member: no guide to access.
const association = "CONTRIBUTOR"

// conversationJSON is what issues and pull requests have in common.
type conversationJSON struct {
	Number            int         `json:"number"`
	State             string      `json:"state"`
	Title             string      `json:"title"`
	Body              *string     `json:"body"`
	User              userJSON    `json:"user"`
	AuthorAssociation string      `json:"author_association"`
	Labels            []labelJSON `json:"labels"`
	HTMLURL           string      `json:"html_url"`
	CreatedAt         time.Time   `json:"created_at"`
	UpdatedAt         time.Time   `json:"updated_at"`
	ClosedAt          *time.Time  `json:"closed_at"`
	Assignee          *userJSON   `json:"assignee"`
	Assignees         []userJSON  `json:"assignees"`
	Milestone         null        `json:"milestone"`
	Locked            bool        `json:"locked"`
}

func (i *Issue) conversationJSON() conversationJSON {
	conversation := conversationJSON{
		Number:            i.Number,
		State:             i.state(),
		Title:             i.title,
		Body:              orNull(i.body),
		User:              i.repo.server.userJSON(i.author),
		AuthorAssociation: association,
		Labels:            each(i.labels, (*label).json),
		HTMLURL:           i.htmlURL(),
		CreatedAt:         i.created,
		UpdatedAt:         i.updated,
		ClosedAt:          i.closed,
		Assignees:         each(i.assignees, i.repo.server.userJSON),
	}
	if len(i.assignees) > 0 {
		conversation.Assignee = &conversation.Assignees[0]
	}
	return conversation
}

type issueJSON struct {
	identity
	issueLinks
	conversationJSON
	StateReason   *string      `json:"state_reason"`
	BodyHTML      string       `json:"body_html,omitempty"`
	RepositoryURL string       `json:"repository_url"`
	Comments      int          `json:"comments"`
	PullRequest   pullURLsJSON `json:"pull_request,omitzero"`
}

func (i *Issue) json() issueJSON {
	issue := issueJSON{
		identity:         identify("I", i.id),
		issueLinks:       linksFrom[issueLinks](i.issueURL()),
		conversationJSON: i.conversationJSON(),
		StateReason:      orNull(i.stateReason()),
		RepositoryURL:    i.repo.apiURL(),
		Comments:         len(i.comments()),
	}
	if i.pull != nil {
		issue.PullRequest = i.pull.urlsJSON()
	}
	return issue
}

func (i *Issue) issueURL() string { return fmt.Sprintf("%s/issues/%d", i.repo.apiURL(), i.Number) }

func (i *Issue) htmlURL() string {
	if i.pull != nil {
		return fmt.Sprintf("%s/pull/%d", i.repo.htmlURL(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", i.repo.htmlURL(), i.Number)
}

type labelJSON struct {
	identity
	Name        string `json:"name"`
	URL         string `json:"url"`
	Color       string `json:"color"`
	Description string `json:"description"`
	Default     bool   `json:"default"`
	ArchivedAt  null   `json:"archived_at"`
	ArchivedBy  null   `json:"archived_by"`
}

func (l *label) json() labelJSON {
	address := l.repo.apiURL() + "/labels/" + url.PathEscape(l.Name)
	return labelJSON{
		identity: identify("LA", l.id), Name: l.Name, URL: address, Color: l.Color, Description: l.Description,
	}
}

// changesJSON holds what an edit replaced.
type changesJSON struct {
	Title *formerJSON `json:"title,omitempty"`
	Body  *formerJSON `json:"body,omitempty"`
}

type formerJSON struct {
	From string `json:"from"`
}

func changed(from, to string) *formerJSON {
	if from == to {
		return nil
	}
	return &formerJSON{From: from}
}
