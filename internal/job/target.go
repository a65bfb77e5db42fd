package job

import (
	"context"
	"io"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// Target is where a run's repository comes from and its work goes: GitHub, or a checkout on this machine.
// What a target turns down on its merits is a fault.Refusal.
type Target interface {
	Source
	Destination
	Pulls
	CI
	Neighbours
	Signer
}

// Source has a repository, its settings and its issues.
type Source interface {
	Settings(ctx context.Context, repo run.Repo) ([]config.File, error)
	DefaultBranch(ctx context.Context, repo run.Repo) (string, error)
	Author(ctx context.Context, repo run.Repo) (vcs.Author, error)
	Remote(ctx context.Context, repo run.Repo, access workspace.Access) (workspace.Remote, error)
	Attachments(ctx context.Context, repo run.Repo, number int) (download func(url string) ([]byte, error), err error)
	IsOpen(ctx context.Context, repo run.Repo, number int) (bool, error)
	KnownIssues(ctx context.Context, repo run.Repo) ([]backlog.KnownIssue, error)
	LackingPermissions(ctx context.Context, repo run.Repo) ([]string, error)
}

// Destination shows finished work, once it is pushed. Its writes can be repeated.
type Destination interface {
	// OpenPull returns Colony's open pull request from a branch, or nil.
	OpenPull(ctx context.Context, repo run.Repo, branch string) (*run.PullRequest, error)
	// Feedback returns the unresolved threads, and the IDs of the findings that people have resolved.
	Feedback(ctx context.Context, change run.Change) (open []run.Thread, resolved []string, err error)
	// Opened returns the pull request that a build's delivery has opened, whatever has become of it, or nil.
	Opened(ctx context.Context, delivery pr.Delivery) (*run.PullRequest, error)
	Deliver(ctx context.Context, delivery pr.Delivery) (run.PullRequest, error)
	FileParts(ctx context.Context, epic run.Change, r run.Run) ([]run.Part, error)
}

// Pulls reads and merges pull requests.
type Pulls interface {
	PullFacts(ctx context.Context, repo run.Repo, number int) (pr.Facts, error)
	PullStatus(ctx context.Context, repo run.Repo, facts pr.Facts, forMerge bool) (pr.Status, error)
	MergeMethods(ctx context.Context, repo run.Repo) ([]string, error)
	Merge(ctx context.Context, repo run.Repo, pull pr.Facts, method string) error
	InQueue(ctx context.Context, repo run.Repo, number int) (bool, error)
	Enqueue(ctx context.Context, repo run.Repo, pull pr.Facts) error
}

// CI is a repository's own.
type CI interface {
	CI(ctx context.Context, repo run.Repo, sha string) (ci.Checks, error)
	JobLog(ctx context.Context, repo run.Repo, job int64) (io.ReadCloser, error) // nil once it has expired
	Annotations(ctx context.Context, repo run.Repo, checkRun int64) (string, error)
	RerunFailedJobs(ctx context.Context, repo run.Repo, workflow int64) error
}

// Neighbours are the other repositories that one depends on.
type Neighbours interface {
	IsPrivate(ctx context.Context, repo run.Repo) (bool, error)
	Submodule(ctx context.Context, repo run.Repo, s vcs.Submodule, reach workspace.Reach) (workspace.Remote, error)
	// SiblingToken returns one that reads some siblings, with the address of their site.
	SiblingToken(ctx context.Context, repo run.Repo, siblings []string) (_ workspace.Remote, revoke func() error, _ error)
}

// Signer knows a branch's rules, and makes signed commits where they want them.
type Signer interface {
	Rules(ctx context.Context, repo run.Repo, branch string) (pr.Rules, error)
	PushRules(ctx context.Context, repo run.Repo, branch string) (pr.PushRules, error)
	Sign(ctx context.Context, repo run.Repo, commit workspace.SignedCommit) (sha string, err error)
	MoveBranch(ctx context.Context, repo run.Repo, branch, sha string, create bool) error
}
