package githubsim

import (
	"cmp"
	"net/url"
	"path"
	"strings"
	"time"
)

type repoJSON struct {
	identity
	repoLinks
	repoTrivia
	Name             string           `json:"name"`
	FullName         string           `json:"full_name"`
	Owner            userJSON         `json:"owner"`
	Private          bool             `json:"private"`
	Fork             bool             `json:"fork"`
	Archived         bool             `json:"archived"`
	Permissions      accessJSON       `json:"permissions,omitzero"`
	AllowMergeCommit bool             `json:"allow_merge_commit"`
	AllowSquashMerge bool             `json:"allow_squash_merge"`
	AllowRebaseMerge bool             `json:"allow_rebase_merge"`
	DefaultBranch    string           `json:"default_branch"`
	HTMLURL          string           `json:"html_url"`
	CloneURL         string           `json:"clone_url"`
	GitURL           string           `json:"git_url"`
	SSHURL           string           `json:"ssh_url"`
	SVNURL           string           `json:"svn_url"`
	HasIssues        bool             `json:"has_issues"`
	CreatedAt        time.Time        `json:"created_at"`
	UpdatedAt        time.Time        `json:"updated_at"`
	PushedAt         time.Time        `json:"pushed_at"`
	CustomProperties customProperties `json:"custom_properties"`
}

// customProperties has a multi-select, which go-github v62 cannot decode.
type customProperties struct {
	Teams []string `json:"teams"`
}

type repoTrivia struct {
	Description      null `json:"description"`
	Homepage         null `json:"homepage"`
	Language         null `json:"language"`
	License          null `json:"license"`
	MirrorURL        null `json:"mirror_url"`
	Disabled         bool `json:"disabled"`
	HasDiscussions   bool `json:"has_discussions"`
	HasDownloads     bool `json:"has_downloads"`
	HasPages         bool `json:"has_pages"`
	HasProjects      bool `json:"has_projects"`
	HasWiki          bool `json:"has_wiki"`
	Forks            int  `json:"forks"`
	ForksCount       int  `json:"forks_count"`
	NetworkCount     int  `json:"network_count"`
	OpenIssues       int  `json:"open_issues"`
	OpenIssuesCount  int  `json:"open_issues_count"`
	Size             int  `json:"size"`
	StargazersCount  int  `json:"stargazers_count"`
	SubscribersCount int  `json:"subscribers_count"`
	Watchers         int  `json:"watchers"`
	WatchersCount    int  `json:"watchers_count"`
}

func (r *Repo) json() repoJSON {
	address := strings.TrimPrefix(r.CloneURL, "http://")
	return repoJSON{
		identity:         identify("R", r.ID),
		repoLinks:        linksFrom[repoLinks](r.apiURL()),
		Name:             r.Name,
		FullName:         r.FullName(),
		Owner:            r.server.userJSON(r.Owner),
		Private:          r.private,
		Fork:             r.isFork,
		Archived:         r.archived,
		AllowMergeCommit: permits(r.mergeMethods, methodMerge),
		AllowSquashMerge: permits(r.mergeMethods, methodSquash),
		AllowRebaseMerge: permits(r.mergeMethods, methodRebase),
		DefaultBranch:    r.defaultBranch,
		HTMLURL:          r.htmlURL(),
		CloneURL:         r.CloneURL,
		GitURL:           "git://" + address,
		SSHURL:           "ssh://git@" + address,
		SVNURL:           r.htmlURL(),
		HasIssues:        true,
		CreatedAt:        r.created,
		UpdatedAt:        r.created,
		PushedAt:         cmp.Or(r.lastPush, r.created),
		CustomProperties: customProperties{Teams: []string{"platform", "payments"}},
	}
}

type accessJSON struct {
	Admin    bool `json:"admin"`
	Maintain bool `json:"maintain"`
	Push     bool `json:"push"`
	Triage   bool `json:"triage"`
	Pull     bool `json:"pull"`
}

// repoJSON tells a person what they may do there.
func (c *call) repoJSON(r *Repo) repoJSON {
	repo := r.json()
	if c.token.installation == nil {
		has := func(role string) bool { return r.hasRole(c.actor(), role) }
		repo.Permissions = accessJSON{
			Admin: has("admin"), Maintain: has("maintain"), Push: has(write), Triage: has("triage"), Pull: true,
		}
	}
	return repo
}

// repoChangesJSON holds the name or the owner that a repository had.
type repoChangesJSON struct {
	Repository struct {
		Name formerJSON `json:"name"`
	} `json:"repository,omitzero"`
	Owner struct {
		From struct {
			Organization userJSON `json:"organization"`
		} `json:"from"`
	} `json:"owner,omitzero"`
}

type contentJSON struct {
	Type        string `json:"type"`
	Name        string `json:"name"`
	Path        string `json:"path"`
	SHA         string `json:"sha"`
	Size        int    `json:"size"`
	URL         string `json:"url"`
	GitURL      null   `json:"git_url"`
	HTMLURL     null   `json:"html_url"`
	DownloadURL null   `json:"download_url"`
	Links       struct {
		Self string `json:"self"`
		Git  null   `json:"git"`
		HTML null   `json:"html"`
	} `json:"_links"`
}

type fileJSON struct {
	contentJSON
	Encoding string `json:"encoding"`
	Content  string `json:"content"`
}

func (r *Repo) contentJSON(e treeEntry) contentJSON {
	content := contentJSON{Type: "file", Name: path.Base(e.path), Path: e.path, SHA: e.sha, Size: e.size}
	if e.kind == "tree" {
		content.Type = "dir"
	}
	content.URL = r.apiURL() + "/contents/" + url.PathEscape(e.path)
	content.Links.Self = content.URL
	return content
}
