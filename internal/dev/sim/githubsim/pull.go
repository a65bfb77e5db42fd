package githubsim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sourcegraph/go-diff/diff"
)

// PullRequest is a snapshot of a pull request.
type PullRequest struct {
	Number      int
	URL         string
	Title       string
	Body        string
	Head        string
	HeadSHA     string
	Base        string
	Draft       bool
	State       string // open or closed
	Labels      []string
	Assignees   []string
	Reviews     []Review // without the empty ones that carry a reply
	Queued      bool     // in the merge queue
	Merged      bool
	MergeCommit string
	MergeMethod string // merge, squash or rebase
}

type pull struct {
	*Issue
	pullID     int64 // not the ID of its issue
	head, base side
	draft      bool
	readied    *time.Time // when it last stopped being a draft
	owedCI     bool       // for that
	pusher     string     // of the head
	group      refUpdate  // that made its merge group's branch, while it is queued
	commits    []commit
	files      []*diff.FileDiff
	reviews    []*review
	threads    []*thread
	trial      *trialMerge // nil until read, each time that a side has moved
	merge      *merge      // nil until merged
}

var errNotOpen = errors.New("it is not open")

// PullRequests returns the pull requests, open and closed, oldest first.
func (r *Repo) PullRequests() []PullRequest {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return each(r.pulls(), (*pull).snapshot)
}

func (p *pull) snapshot() PullRequest {
	s := PullRequest{
		Number: p.Number, URL: p.htmlURL(), Title: p.title, Body: p.body,
		Head: p.head.branch, HeadSHA: p.head.sha, Base: p.base.branch,
		Draft: p.draft, State: p.state(), Labels: p.labelNames(), Assignees: slices.Clone(p.assignees), Queued: p.queued(),
		Reviews: each(filter(p.reviews, func(r *review) bool { return !r.carriesReply }), (*review).snapshot),
	}
	if p.merge != nil {
		s.Merged, s.MergeCommit, s.MergeMethod = true, p.merge.sha, p.merge.method
	}
	return s
}

// ClosePullRequest closes a pull request without merging it.
func (r *Repo) ClosePullRequest(login string, number int) (Delivery, error) {
	return r.changePull(number, func(p *pull) error {
		p.setState(login, stateClosed)
		return nil
	})
}

// MarkReady ends a pull request's being a draft.
func (r *Repo) MarkReady(login string, number int) (Delivery, error) {
	return r.changePull(number, func(p *pull) error {
		p.markReady(login)
		return nil
	})
}

func (p *pull) markReady(sender string) {
	if p.draft {
		p.draft, p.readied, p.owedCI = false, new(p.repo.server.now()), true
		p.announce(sender, "ready_for_review", detail{})
	}
}

// changePull is tryAsPerson for a change to a pull request.
func (r *Repo) changePull(number int, change func(*pull) error) (Delivery, error) {
	d, err := r.server.tryAsPerson(func() error {
		p, err := r.pull(int64(number))
		if err != nil {
			return err
		}
		return change(p)
	})
	if err != nil {
		return d, fmt.Errorf("pull request %d: %w", number, err)
	}
	return d, nil
}

func (r *Repo) pulls() []*pull {
	var pulls []*pull
	for _, i := range r.issues {
		if i.pull != nil {
			pulls = append(pulls, i.pull)
		}
	}
	return pulls
}

func (r *Repo) pull(number int64) (*pull, error) {
	return find(r.pulls(), func(p *pull) bool { return int64(p.Number) == number })
}

func (r *Repo) openPull(conversation *Issue, head side, base string, draft bool) (*pull, error) {
	p := &pull{Issue: conversation, pullID: r.server.nextID(), head: head, base: side{repo: r, branch: base}, draft: draft}
	if err := p.synchronize(p.author, head.sha); err != nil {
		return nil, err
	}
	conversation.pull = p
	r.issues = append(r.issues, conversation)
	p.announce(p.author, "opened", detail{})
	return p, nil
}
