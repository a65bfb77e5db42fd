package githubsim

import (
	"fmt"
	"time"
)

const (
	stateOpen   = "open"
	stateClosed = "closed"
)

// Issue is an issue, or the conversation of a pull request. Methods that take a
// login act as that person, whatever their role, and return once the webhook
// has been answered. A login that ends in "[bot]" is a bot's.
type Issue struct {
	Number int

	repo      *Repo
	id        int64
	author    string
	title     string
	body      string
	created   time.Time
	updated   time.Time
	closed    *time.Time
	closure   *closure // nil if it was never closed
	labels    []*label
	assignees []string
	pull      *pull // nil for a plain issue

	events     []issueEvent
	editor     string     // of the body, last
	lastEdited *time.Time // of the body

	parent   *Issue
	children []*Issue
	blockers []*Issue
}

// OpenIssue opens an issue as login.
func (r *Repo) OpenIssue(login, title, body string) *Issue {
	var issue *Issue
	r.server.asPerson(func() { issue = r.openIssue(login, title, body) })
	return issue
}

func (r *Repo) openIssue(author, title, body string) *Issue {
	issue := r.newIssue(author, title, body)
	r.issues = append(r.issues, issue)
	issue.announce(author, "opened", detail{})
	return issue
}

func (r *Repo) newIssue(author, title, body string) *Issue {
	return &Issue{
		Number: len(r.issues) + 1, repo: r, id: r.server.nextID(),
		author: author, title: title, body: body, created: r.server.now(), updated: r.server.now(),
	}
}

// Issue returns the issue or pull request with that number.
func (r *Repo) Issue(number int) (*Issue, error) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	issue, err := r.issue(int64(number))
	if err != nil {
		return nil, fmt.Errorf("finding %s#%d: %w", r.FullName(), number, err)
	}
	return issue, nil
}

func (r *Repo) issue(number int64) (*Issue, error) {
	return find(r.issues, func(i *Issue) bool { return int64(i.Number) == number })
}

// Issues returns the issues that are not pull requests, oldest first.
func (r *Repo) Issues() []*Issue {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return filter(r.issues, func(i *Issue) bool { return i.pull == nil })
}

func numbers(issues []*Issue) []int { return each(issues, func(i *Issue) int { return i.Number }) }

// Title returns the current title.
func (i *Issue) Title() string {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return i.title
}

// Body returns the current body.
func (i *Issue) Body() string {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return i.body
}

// IsOpen reports whether the issue is open.
func (i *Issue) IsOpen() bool {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return i.closed == nil
}

// Edit replaces the title and the body.
func (i *Issue) Edit(login, title, body string) Delivery {
	return i.repo.server.asPerson(func() { i.edit(login, title, body) })
}

// Close closes the issue as completed.
func (i *Issue) Close(login string) Delivery {
	return i.repo.server.asPerson(func() { i.setState(login, stateClosed) })
}

// Reopen opens the issue again.
func (i *Issue) Reopen(login string) Delivery {
	return i.repo.server.asPerson(func() { i.setState(login, stateOpen) })
}

func (i *Issue) edit(sender, title, body string) {
	changes := changesJSON{Title: changed(i.title, title), Body: changed(i.body, body)}
	if changes != (changesJSON{}) {
		i.title, i.body = title, body
		i.announce(sender, "edited", detail{Changes: changes})
	}
}

func (i *Issue) state() string {
	if i.closed != nil {
		return stateClosed
	}
	return stateOpen
}

func (i *Issue) setState(sender, state string) {
	if state == stateClosed {
		i.close(closure{actor: sender, reason: reasonCompleted})
	} else {
		i.reopen(sender)
	}
}

// detail holds the fields that only some actions have.
type detail struct {
	Label    labelJSON   `json:"label,omitzero"`
	Assignee *userJSON   `json:"assignee,omitempty"`
	Changes  changesJSON `json:"changes,omitzero"`
	Before   string      `json:"before,omitempty"`
	After    string      `json:"after,omitempty"`
}

type issuesEvent struct {
	envelope
	detail
	Issue issueJSON `json:"issue"`
}

type pullRequestEvent struct {
	envelope
	detail
	Number      int      `json:"number"`
	PullRequest pullJSON `json:"pull_request"`
}

// announce marks the issue or pull request as updated, and records and emits its event.
func (i *Issue) announce(sender, action string, d detail) {
	i.updated = i.repo.server.now()
	i.record(sender, action, d)
	envelope := i.repo.envelope(sender, action)
	if i.pull != nil {
		i.repo.server.emit("pull_request", pullRequestEvent{envelope, d, i.Number, i.pull.json()})
		return
	}
	i.repo.server.emit("issues", issuesEvent{envelope, d, i.json()})
}
