package githubsim

import (
	"strings"
	"time"
)

const maxPushCommits = 2048

type pushEvent struct {
	envelope
	Repository pushRepoJSON       `json:"repository"`
	Ref        string             `json:"ref"`
	Before     string             `json:"before"`
	After      string             `json:"after"`
	Created    bool               `json:"created"`
	Deleted    bool               `json:"deleted"`
	Forced     bool               `json:"forced"`
	Commits    []simpleCommitJSON `json:"commits"`
	HeadCommit *simpleCommitJSON  `json:"head_commit"`
}

// pushRepoJSON has the integer times that only push events use.
type pushRepoJSON struct {
	repoJSON
	CreatedAt int64 `json:"created_at"`
	PushedAt  int64 `json:"pushed_at"`
}

func (r *Repo) pushEvent(pusher string, u refUpdate, forced bool, commits []commit) pushEvent {
	e := pushEvent{
		envelope:   r.envelope(pusher, ""),
		Repository: pushRepoJSON{repoJSON: r.json(), CreatedAt: r.created.Unix(), PushedAt: r.server.now().Unix()},
		Ref:        u.ref, Before: u.before, After: u.after,
		Created: u.creates(), Deleted: u.deletes(), Forced: forced,
		Commits: each(commits[:min(len(commits), maxPushCommits)], commit.simpleJSON),
	}
	if len(commits) > 0 {
		e.HeadCommit = new(commits[len(commits)-1].simpleJSON())
	}
	return e
}

// simpleCommitJSON is a commit as pushes and workflow runs have it.
type simpleCommitJSON struct {
	ID        string    `json:"id"`
	TreeID    string    `json:"tree_id"`
	Message   string    `json:"message"`
	Timestamp time.Time `json:"timestamp"`
	Author    stamp     `json:"author"`
	Committer stamp     `json:"committer"`
}

func (c commit) simpleJSON() simpleCommitJSON {
	return simpleCommitJSON{
		ID: c.sha, TreeID: c.tree, Message: strings.TrimRight(c.message, "\n"),
		Timestamp: c.committer.Date, Author: c.author, Committer: c.committer,
	}
}
