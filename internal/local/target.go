package local

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/discussion"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// target stands the checkout where a server has GitHub. Only a run on a pull request is about the repository there.
type target struct {
	*Origin  // nil unless the command needs GitHub
	checkout Runs
	asked    run.OnCheckout
	base     string // the branch that the request names
	tools    *job.Tools
}

// PullFacts lets a branch stand in for a pull request.
func (t target) PullFacts(ctx context.Context, repo run.Repo, number int) (pr.Facts, error) {
	if t.asked.Branch == "" {
		return t.Origin.PullFacts(ctx, repo, number)
	}
	facts := pr.Facts{Open: true, Branch: t.asked.Branch, Base: t.base}
	for _, pin := range t.asked.Pins {
		if pin.Name == facts.Branch {
			facts.Head = pin.SHA
		}
	}
	return facts, nil
}

func (t target) Settings(context.Context, run.Repo) ([]config.File, error) {
	return t.checkout.Settings()
}

// Author is the person, as git knows them.
func (t target) Author(ctx context.Context, _ run.Repo) (vcs.Author, error) {
	name, _ := t.checkout.git(ctx, "config", "user.name")
	email, _ := t.checkout.git(ctx, "config", "user.email")
	return vcs.Author{Name: cmp.Or(name, "Colony"), Email: cmp.Or(email, "colony@colony.invalid")}, nil
}

func (t target) DefaultBranch(ctx context.Context, repo run.Repo) (string, error) {
	if t.asked.Home != "" {
		return t.asked.Home, nil
	}
	if repo.ID != repoID {
		return t.Origin.DefaultBranch(ctx, repo)
	}
	head, err := t.checkout.Head(ctx)
	return head.Name, err
}

var credentials = regexp.MustCompile(`//[^/]*@|\?.*`)

func (t target) Address(ctx context.Context, _ run.Repo) string {
	address, _ := t.checkout.git(ctx, "config", "remote.origin.url") // it may have none
	return credentials.ReplaceAllStringFunc(address, func(part string) string {
		return part[:len(part)-len(strings.TrimLeft(part, "/"))]
	})
}

func (t target) Remote(ctx context.Context, repo run.Repo, access workspace.Access) (workspace.Remote, error) {
	if repo.ID != repoID {
		return t.Origin.Remote(ctx, repo, access)
	}
	return workspace.Remote{URL: t.checkout.Dir}, nil
}

func (t target) Attachments(ctx context.Context, _ run.Repo, numbers ...int) (func(string) ([]byte, error), error) {
	if t.Origin == nil || len(numbers) == 0 {
		return func(string) ([]byte, error) { return nil, errors.New("only an issue's files are fetched") }, nil
	}
	return t.Origin.Attachments(ctx, t.Repo, numbers...)
}

func (t target) Discussion(ctx context.Context, change run.Change, r run.Run) (run.Reading, error) {
	if t.Origin == nil || r.Request.Number <= 0 || r.Flow.OnPull() {
		return run.Reading{Comments: r.Request.Comments, Withheld: r.Request.Withheld, Linked: r.Work.Linked}, nil
	}
	change.Repo = t.Repo
	return discussion.Read(ctx, t.App, change, r)
}

func (t target) IsOpen(ctx context.Context, repo run.Repo, number int) (bool, error) {
	if repo.ID != repoID {
		return t.Origin.IsOpen(ctx, repo, number)
	}
	return true, nil
}

// A checkout has branches, but neither pull requests, threads nor rules, and nothing is granted to it.

func (target) OpenPull(context.Context, run.Repo, string) (*run.PullRequest, error) { return nil, nil }
func (target) Rules(context.Context, run.Repo, string) (pr.Rules, error)            { return pr.Rules{}, nil }
func (target) PushRules(context.Context, run.Repo, string) (pr.PushRules, error) {
	return pr.PushRules{}, nil
}
func (target) Opened(context.Context, pr.Delivery) (*run.PullRequest, error) { return nil, nil }
func (target) IsPrivate(context.Context, run.Repo) (bool, error)             { return false, nil }

func (target) LackingPermissions(context.Context, run.Repo) ([]string, error) { return nil, nil }

const errNeedsApp = fault.Refusal("Only Colony's GitHub App can do that.")

func (target) Sign(context.Context, run.Repo, workspace.SignedCommit) (string, error) {
	return "", fault.Refusal("The branch's rules require signed commits, which only Colony's GitHub App can make.")
}
func (target) MoveBranch(context.Context, run.Repo, string, string, bool) error { return errNeedsApp }
func (target) FileParts(context.Context, run.Change, run.Run) ([]run.Part, error) {
	return nil, errNeedsApp
}
func (target) SiblingToken(context.Context, run.Repo, []string) (workspace.Remote, func() error, error) {
	return workspace.Remote{}, nil, errNeedsApp
}

// Submodule is the person's own copy, except beside a fork's code, since that copy may be private.
func (t target) Submodule(
	ctx context.Context, repo run.Repo, s vcs.Submodule, reach workspace.Reach,
) (workspace.Remote, error) {
	if reach.Fork {
		return t.Origin.Submodule(ctx, repo, s, reach)
	}
	dir := filepath.Join(t.checkout.Dir, s.Path)
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil {
		return workspace.Remote{}, fault.Refusal(
			"your checkout does not have it: run `git submodule update --init --recursive`")
	}
	return workspace.Remote{URL: dir}, nil
}

// KnownIssues is what has been built here, or proposed.
func (t target) KnownIssues(ctx context.Context, repo run.Repo) (known []backlog.KnownIssue, err error) {
	runs, err := t.checkout.Store.List(ctx, store.Filter{Scope: store.Only(repo.ID), Limit: 500})
	for _, l := range runs {
		if r := l.Run; r.Flow.OpensPull() {
			standing := cmp.Or(map[run.State]string{run.Done: "closed", run.Cancelled: "turned down"}[r.State], "open")
			known = append(known, backlog.KnownIssue{Number: int(r.ID), Title: r.Request.Title, State: standing})
		}
	}
	return known, err
}

func (t target) StackTop(ctx context.Context, r run.Run) (string, error) {
	return t.checkout.StackTop(ctx, r.Request.Checkout())
}
