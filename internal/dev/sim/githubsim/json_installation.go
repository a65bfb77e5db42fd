package githubsim

import (
	"fmt"
	"time"
)

type installationJSON struct {
	ID                  int64       `json:"id"`
	AppID               int64       `json:"app_id"`
	AppSlug             string      `json:"app_slug"`
	Account             userJSON    `json:"account"`
	TargetID            int64       `json:"target_id"`
	TargetType          string      `json:"target_type"`
	RepositorySelection string      `json:"repository_selection"`
	Permissions         Permissions `json:"permissions"`
	Events              []string    `json:"events"`
	AccessTokensURL     string      `json:"access_tokens_url"`
	RepositoriesURL     string      `json:"repositories_url"`
	HTMLURL             string      `json:"html_url"`
	CreatedAt           time.Time   `json:"created_at"`
	UpdatedAt           time.Time   `json:"updated_at"`
	SingleFileName      null        `json:"single_file_name"`
	SuspendedBy         *userJSON   `json:"suspended_by"`
	SuspendedAt         *time.Time  `json:"suspended_at"`
}

func (s *Server) installationJSON(i *installation) installationJSON {
	id, account := i.id, s.userJSON(i.owner)
	described := installationJSON{
		ID:                  id,
		AppID:               s.AppID,
		AppSlug:             s.Slug,
		Account:             account,
		TargetID:            account.ID,
		TargetType:          account.Type,
		RepositorySelection: s.selection(i),
		Permissions:         s.permissions.without(i.withheld),
		Events:              s.events,
		AccessTokensURL:     fmt.Sprintf("%s/app/installations/%d/access_tokens", s.APIURL, id),
		RepositoriesURL:     s.APIURL + "/installation/repositories",
		HTMLURL:             fmt.Sprintf("%s/organizations/%s/settings/installations/%d", s.URL, account.Login, id),
		CreatedAt:           s.created,
		UpdatedAt:           s.created,
	}
	if i.suspended != nil {
		described.SuspendedAt, described.SuspendedBy = i.suspended, new(s.userJSON(administrator))
	}
	return described
}

func (s *Server) selection(i *installation) string {
	if len(s.reposIn(i)) < len(s.reposOf(i.owner)) {
		return "selected"
	}
	return "all"
}

type installedReposJSON struct {
	Total        int        `json:"total_count"`
	Repositories []repoJSON `json:"repositories"`
}

type installationsJSON struct {
	Total         int                `json:"total_count"`
	Installations []installationJSON `json:"installations"`
}

// installationEnvelope has the whole installation, and no repository.
type installationEnvelope struct {
	Action       string           `json:"action"`
	Installation installationJSON `json:"installation"`
	Sender       userJSON         `json:"sender"`
}

func (s *Server) installationEnvelope(i *installation, action string) installationEnvelope {
	return installationEnvelope{action, s.installationJSON(i), s.userJSON(administrator)}
}

type installationEvent struct {
	installationEnvelope
	Repositories []briefRepoJSON `json:"repositories"`
}

type selectionEvent struct {
	installationEnvelope
	Selection string          `json:"repository_selection"`
	Added     []briefRepoJSON `json:"repositories_added"`
	Removed   []briefRepoJSON `json:"repositories_removed"`
}

// briefRepoJSON is a repository as an installation's events have it: without an owner.
type briefRepoJSON struct {
	identity
	Name     string `json:"name"`
	FullName string `json:"full_name"`
	Private  bool   `json:"private"`
}

func (r *Repo) briefJSON() briefRepoJSON {
	return briefRepoJSON{identify("R", r.ID), r.Name, r.FullName(), r.private}
}
