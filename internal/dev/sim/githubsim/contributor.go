package githubsim

import (
	"cmp"
	"fmt"
)

// PullOptions describes a person's pull request.
type PullOptions struct {
	Title string // also the commit's message
	Body  string
	Head  string // patch-NUMBER by default
	Base  string // the default branch by default
	Fork  bool   // Head is in the author's fork, and reached here only as refs/pull/NUMBER/head
	Files Files  // committed on Head; nil takes an existing branch as it is
	Draft bool
}

// OpenPullRequest commits files on a branch and opens a pull request from it.
func (r *Repo) OpenPullRequest(login string, opts PullOptions) (opened PullRequest, err error) {
	_, err = r.server.tryAsPerson(func() error {
		p, err := r.contribute(login, opts)
		if err != nil {
			return fmt.Errorf("opening a pull request: %w", err)
		}
		opened = p.snapshot()
		return nil
	})
	return opened, err
}

func (r *Repo) contribute(login string, opts PullOptions) (p *pull, err error) {
	conversation := r.newIssue(login, opts.Title, opts.Body)
	base := cmp.Or(opts.Base, r.defaultBranch)
	head := r.side(cmp.Or(opts.Head, fmt.Sprintf("patch-%d", conversation.Number)))
	if opts.Fork {
		head.repo, head.sha = r.forkOf(login), ""
	}
	if opts.Files != nil {
		if head.sha, err = r.writeCommit(login, cmp.Or(head.sha, r.tip(base)), opts.Title, opts.Files); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(checkText("PullRequest", opts.Title, opts.Body), r.checkComparable(head, base)); err != nil {
		return nil, err
	}
	if !opts.Fork {
		if err := r.pushAsPerson(login, head.branch, head.sha); err != nil {
			return nil, err
		}
	}
	return r.openPull(conversation, head, base, opts.Draft)
}

// forkOf returns a repository that can be described but not reached, since the
// App is not installed on it. Its commits are kept in r.
func (r *Repo) forkOf(login string) *Repo {
	if r.forks[login] == nil {
		r.forks[login] = &Repo{
			ID: r.server.nextID(), Owner: login, Name: r.Name, CloneURL: r.server.cloneURL(login, r.Name),
			server: r.server, created: r.server.now(), private: r.private, defaultBranch: r.defaultBranch, isFork: true,
		}
	}
	return r.forks[login]
}

// PushToPull adds a commit to the head of a pull request.
func (r *Repo) PushToPull(login string, number int, message string, files Files) (sha string, err error) {
	_, err = r.changePull(number, func(p *pull) error {
		sha, err = p.pushCommit(login, p.head.sha, message, files)
		return err
	})
	return sha, err
}

// ForcePushToPull replaces all the commits of a pull request with one, on top
// of its base branch.
func (r *Repo) ForcePushToPull(login string, number int, message string, files Files) (sha string, err error) {
	_, err = r.changePull(number, func(p *pull) error {
		sha, err = p.pushCommit(login, r.tip(p.base.branch), message, files)
		return err
	})
	return sha, err
}

func (p *pull) pushCommit(login, parent, message string, files Files) (sha string, err error) {
	if p.state() != stateOpen {
		return "", errNotOpen
	}
	if sha, err = p.repo.writeCommit(login, parent, message, files); err != nil {
		return "", err
	}
	if p.head.repo.isFork {
		p.head.repo.lastPush = p.repo.server.now()
		return sha, p.headMoved(login, sha)
	}
	return sha, p.repo.pushAsPerson(login, p.head.branch, sha)
}
