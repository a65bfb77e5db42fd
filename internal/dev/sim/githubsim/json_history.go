package githubsim

import "strings"

// listedCommitJSON is a commit with the accounts that its addresses belong to.
type listedCommitJSON struct {
	commitLinkJSON
	NodeID      string           `json:"node_id"`
	CommentsURL string           `json:"comments_url"`
	Author      *userJSON        `json:"author"`
	Committer   *userJSON        `json:"committer"`
	Parents     []commitLinkJSON `json:"parents"`
	Commit      struct {
		commitJSON
		CommentCount int `json:"comment_count"`
	} `json:"commit"`
}

func (r *Repo) listedCommitJSON(c commit) listedCommitJSON {
	full := r.commitJSON(c)
	listed := listedCommitJSON{
		commitLinkJSON: full.commitLinkJSON, NodeID: full.NodeID, CommentsURL: full.URL + "/comments",
		Author: r.server.accountOf(c.author), Committer: r.server.accountOf(c.committer), Parents: full.Parents,
	}
	listed.Commit.commitJSON = full
	return listed
}

// accountOf is nil for an address that GitHub does not know.
func (s *Server) accountOf(who stamp) *userJSON {
	if who.Email == s.serverStamp().Email {
		return new(s.userJSON("web-flow"))
	}
	local, _, known := strings.Cut(who.Email, "@users.noreply.")
	if _, login, numbered := strings.Cut(local, "+"); known && numbered {
		return new(s.userJSON(login))
	}
	return nil
}

type comparisonJSON struct {
	comparisonLinks
	Base      listedCommitJSON   `json:"base_commit"`
	MergeBase listedCommitJSON   `json:"merge_base_commit"`
	Status    string             `json:"status"`
	AheadBy   int                `json:"ahead_by"`
	BehindBy  int                `json:"behind_by"`
	Total     int                `json:"total_commits"`
	Commits   []listedCommitJSON `json:"commits"`
}

type comparisonLinks struct {
	URL          string `json:"url" link:""`
	HTMLURL      string `json:"html_url" link:""`
	PermalinkURL string `json:"permalink_url" link:""`
	DiffURL      string `json:"diff_url" link:".diff"`
	PatchURL     string `json:"patch_url" link:".patch"`
}

// comparisonJSON takes the base for an ancestor of the head.
func (r *Repo) comparisonJSON(base commit, total int, page []commit) comparisonJSON {
	return comparisonJSON{
		comparisonLinks: linksFrom[comparisonLinks](r.htmlURL() + "/compare"),
		Base:            r.listedCommitJSON(base), MergeBase: r.listedCommitJSON(base),
		Status: "ahead", AheadBy: total, Total: total, Commits: each(page, r.listedCommitJSON),
	}
}
