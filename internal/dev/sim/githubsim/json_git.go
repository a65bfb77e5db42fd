package githubsim

import "time"

type objectJSON struct {
	SHA string `json:"sha"`
	URL string `json:"url"`
}

func (r *Repo) objectJSON(kind, sha string) objectJSON {
	return objectJSON{SHA: sha, URL: r.apiURL() + "/git/" + kind + "s/" + sha}
}

type treeJSON struct {
	objectJSON
	Entries   []treeEntryJSON `json:"tree"`
	Truncated bool            `json:"truncated"`
}

type treeEntryJSON struct {
	Path string `json:"path"`
	Mode string `json:"mode"`
	Type string `json:"type"`
	SHA  string `json:"sha"`
}

func (r *Repo) treeJSON(sha string) treeJSON {
	entries := each(r.listTree(sha, "./"), func(e treeEntry) treeEntryJSON {
		return treeEntryJSON{Path: e.path, Mode: e.mode, Type: e.kind, SHA: e.sha}
	})
	return treeJSON{objectJSON: r.objectJSON("tree", sha), Entries: entries}
}

type commitLinkJSON struct {
	objectJSON
	HTMLURL string `json:"html_url"`
}

func (r *Repo) commitLinkJSON(sha string) commitLinkJSON {
	return commitLinkJSON{r.objectJSON("commit", sha), r.htmlURL() + "/commit/" + sha}
}

type commitJSON struct {
	commitLinkJSON
	NodeID       string           `json:"node_id"`
	Message      string           `json:"message"`
	Tree         objectJSON       `json:"tree"`
	Parents      []commitLinkJSON `json:"parents"`
	Author       stamp            `json:"author"`
	Committer    stamp            `json:"committer"`
	Verification verificationJSON `json:"verification"`
}

type verificationJSON struct {
	Verified   bool       `json:"verified"`
	Reason     string     `json:"reason"`
	VerifiedAt *time.Time `json:"verified_at"`
	Signature  null       `json:"signature"`
	Payload    null       `json:"payload"`
}

func (r *Repo) commitJSON(c commit) commitJSON {
	verification := verificationJSON{Reason: "unsigned"}
	if r.signed[c.sha] {
		verification = verificationJSON{Verified: true, Reason: "valid", VerifiedAt: &c.committer.Date}
	}
	return commitJSON{
		commitLinkJSON: r.commitLinkJSON(c.sha),
		NodeID:         "C_" + c.sha,
		Message:        c.message,
		Tree:           r.objectJSON("tree", c.tree),
		Parents:        each(c.parents, r.commitLinkJSON),
		Author:         c.author,
		Committer:      c.committer,
		Verification:   verification,
	}
}

type refJSON struct {
	Ref    string     `json:"ref"`
	NodeID string     `json:"node_id"`
	URL    string     `json:"url"`
	Object targetJSON `json:"object"`
}

type targetJSON struct {
	objectJSON
	Type string `json:"type"`
}

func (r *Repo) refJSON(ref, sha string) refJSON {
	return refJSON{
		Ref: ref, NodeID: "REF_" + ref, URL: r.apiURL() + "/git/" + ref,
		Object: targetJSON{r.objectJSON("commit", sha), "commit"},
	}
}
