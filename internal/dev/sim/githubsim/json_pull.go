package githubsim

import (
	"fmt"
	"time"
)

// pullSummaryJSON is a pull request as lists have it.
type pullSummaryJSON struct {
	identity
	conversationJSON
	Head              sideJSON      `json:"head"`
	Base              sideJSON      `json:"base"`
	Draft             bool          `json:"draft"`
	URL               string        `json:"url"`
	DiffURL           string        `json:"diff_url"`
	PatchURL          string        `json:"patch_url"`
	IssueURL          string        `json:"issue_url"`
	CommentsURL       string        `json:"comments_url"`
	CommitsURL        string        `json:"commits_url"`
	ReviewCommentsURL string        `json:"review_comments_url"`
	ReviewCommentURL  string        `json:"review_comment_url"`
	StatusesURL       string        `json:"statuses_url"`
	Links             pullLinksJSON `json:"_links"`
	MergedAt          *time.Time    `json:"merged_at"`
	MergeCommitSHA    *string       `json:"merge_commit_sha"`
	AutoMerge         null          `json:"auto_merge"`
}

type pullLinksJSON struct {
	Self           hrefJSON `json:"self"`
	HTML           hrefJSON `json:"html"`
	Issue          hrefJSON `json:"issue"`
	Comments       hrefJSON `json:"comments"`
	Commits        hrefJSON `json:"commits"`
	ReviewComments hrefJSON `json:"review_comments"`
	ReviewComment  hrefJSON `json:"review_comment"`
	Statuses       hrefJSON `json:"statuses"`
}

func (p *pull) identity() identity { return identify("PR", p.pullID) }

func (p *pull) summaryJSON() pullSummaryJSON {
	urls := p.urlsJSON()
	s := pullSummaryJSON{
		identity:          p.identity(),
		conversationJSON:  p.conversationJSON(),
		Head:              p.head.json(),
		Base:              p.base.json(),
		Draft:             p.draft,
		URL:               urls.URL,
		DiffURL:           urls.DiffURL,
		PatchURL:          urls.PatchURL,
		IssueURL:          p.issueURL(),
		CommentsURL:       p.issueURL() + "/comments",
		CommitsURL:        urls.URL + "/commits",
		ReviewCommentsURL: urls.URL + "/comments",
		ReviewCommentURL:  p.repo.apiURL() + "/pulls/comments{/number}",
		StatusesURL:       p.repo.apiURL() + "/statuses/" + p.head.sha,
	}
	s.Links = pullLinksJSON{
		Self: hrefJSON{s.URL}, HTML: hrefJSON{s.HTMLURL}, Issue: hrefJSON{s.IssueURL},
		Comments: hrefJSON{s.CommentsURL}, Commits: hrefJSON{s.CommitsURL}, Statuses: hrefJSON{s.StatusesURL},
		ReviewComments: hrefJSON{s.ReviewCommentsURL}, ReviewComment: hrefJSON{s.ReviewCommentURL},
	}
	switch {
	case p.merge != nil:
		s.MergedAt, s.MergeCommitSHA = p.closed, &p.merge.sha
	case p.trial != nil:
		s.MergeCommitSHA = orNull(p.trial.sha)
	}
	return s
}

type pullJSON struct {
	pullSummaryJSON
	Comments            int       `json:"comments"`
	ReviewComments      int       `json:"review_comments"`
	Commits             int       `json:"commits"`
	ChangedFiles        int       `json:"changed_files"`
	Additions           int32     `json:"additions"`
	Deletions           int32     `json:"deletions"`
	MergeableState      string    `json:"mergeable_state"`
	Mergeable           *bool     `json:"mergeable"`
	Merged              bool      `json:"merged"`
	MergedBy            *userJSON `json:"merged_by"`
	MaintainerCanModify bool      `json:"maintainer_can_modify"`
}

func (p *pull) json() pullJSON {
	full := pullJSON{
		pullSummaryJSON: p.summaryJSON(),
		Comments:        len(p.comments()),
		Commits:         len(p.commits),
		ChangedFiles:    len(p.files),
		MergeableState:  p.mergeableState(),
		ReviewComments:  len(p.threadComments()),
	}
	if p.trial != nil {
		full.Mergeable = new(!p.trial.conflicts())
	}
	if p.merge != nil {
		full.Merged, full.MergedBy = true, new(p.repo.server.userJSON(p.merge.by))
	}
	for _, file := range p.files {
		stat := file.Stat()
		full.Additions += stat.Added + stat.Changed
		full.Deletions += stat.Deleted + stat.Changed
	}
	return full
}

type mergeResultJSON struct {
	SHA     string `json:"sha"`
	Merged  bool   `json:"merged"`
	Message string `json:"message"`
}

type sideJSON struct {
	Label string   `json:"label"`
	Ref   string   `json:"ref"`
	SHA   string   `json:"sha"`
	User  userJSON `json:"user"`
	Repo  repoJSON `json:"repo"`
}

func (s side) json() sideJSON {
	repo := s.repo.json()
	return sideJSON{Label: s.label(), Ref: s.branch, SHA: s.sha, User: repo.Owner, Repo: repo}
}

// pullURLsJSON marks an issue as a pull request.
type pullURLsJSON struct {
	URL      string `json:"url"`
	HTMLURL  string `json:"html_url"`
	DiffURL  string `json:"diff_url"`
	PatchURL string `json:"patch_url"`
}

func (p *pull) urlsJSON() pullURLsJSON {
	page := p.htmlURL()
	return pullURLsJSON{URL: p.pullURL(), HTMLURL: page, DiffURL: page + ".diff", PatchURL: page + ".patch"}
}

func (p *pull) pullURL() string { return fmt.Sprintf("%s/pulls/%d", p.repo.apiURL(), p.Number) }
