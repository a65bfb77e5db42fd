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
	// The repository, its settings and its issues.
	Settings(context.Context, run.Repo) ([]config.File, error)
	DefaultBranch(context.Context, run.Repo) (string, error)
	// StackTop returns the branch that a stacked run goes on top of, or nothing if it is the first.
	StackTop(context.Context, run.Run) (string, error)
	Author(context.Context, run.Repo) (vcs.Author, error)
	Address(context.Context, run.Repo) string // as people clone it, with no credentials; may be empty
	Remote(context.Context, run.Repo, workspace.Access) (workspace.Remote, error)
	Attachments(ctx context.Context, repo run.Repo, numbers ...int) (download func(string) ([]byte, error), _ error)
	// Discussion returns what may be read of what people have said.
	Discussion(context.Context, run.Change, run.Run) (run.Reading, error)
	IsOpen(ctx context.Context, repo run.Repo, number int) (bool, error)
	KnownIssues(context.Context, run.Repo) ([]backlog.KnownIssue, error)
	LackingPermissions(context.Context, run.Repo) ([]string, error)

	// OpenPull returns Colony's open pull request from a branch, or nil.
	OpenPull(ctx context.Context, repo run.Repo, branch string) (*run.PullRequest, error)
	// Opened returns the pull request that a build's delivery has opened, whatever has become of it, or nil.
	Opened(context.Context, pr.Delivery) (*run.PullRequest, error)
	// Deliver shows work that has been pushed. Like FileParts, it can be repeated.
	Deliver(context.Context, pr.Delivery) (run.PullRequest, error)
	FileParts(context.Context, run.Change, run.Run) ([]run.Part, error)

	PullFacts(ctx context.Context, repo run.Repo, number int) (pr.Facts, error)
	PullStatus(ctx context.Context, repo run.Repo, facts pr.Facts, forMerge bool) (pr.Status, error)
	MergeMethods(context.Context, run.Repo) ([]string, error)
	Merge(ctx context.Context, repo run.Repo, pull pr.Facts, method string) error
	InQueue(ctx context.Context, repo run.Repo, number int) (bool, error)
	Enqueue(context.Context, run.Repo, pr.Facts) error

	CI(ctx context.Context, repo run.Repo, sha string) (ci.Checks, error)
	JobLog(ctx context.Context, repo run.Repo, job int64) (io.ReadCloser, error) // nil once it has expired
	Annotations(ctx context.Context, repo run.Repo, checkRun int64) (string, error)
	RerunFailedJobs(ctx context.Context, repo run.Repo, workflow int64) error

	IsPrivate(context.Context, run.Repo) (bool, error)
	Submodule(context.Context, run.Repo, vcs.Submodule, workspace.Reach) (workspace.Remote, error)
	// SiblingToken returns one that reads some siblings, with the address of their site.
	SiblingToken(ctx context.Context, repo run.Repo, siblings []string) (_ workspace.Remote, revoke func() error, _ error)

	Rules(ctx context.Context, repo run.Repo, branch string) (pr.Rules, error)
	PushRules(ctx context.Context, repo run.Repo, branch string) (pr.PushRules, error)
	Sign(context.Context, run.Repo, workspace.SignedCommit) (sha string, err error)
	MoveBranch(ctx context.Context, repo run.Repo, branch, sha string, create bool) error
}
