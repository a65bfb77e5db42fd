package githubsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Thread is a snapshot of an inline comment and the replies to it.
type Thread struct {
	ID       int64 // that of its first comment
	Path     string
	Line     int
	Resolved bool
	Comments []Comment
}

type thread struct {
	pull       *pull
	opening    ReviewComment
	hunk       string
	downvoters []string
	resolved   bool
	resolver   string
	comments   []*threadComment
}

type threadComment struct {
	thread    *thread
	review    *review
	id        int64
	body      string
	created   time.Time
	reactions reactions
}

// Threads returns the review threads of a pull request, oldest first.
func (r *Repo) Threads(number int) []Thread {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	p, err := r.pull(int64(number))
	if err != nil {
		return nil
	}
	return each(p.threads, func(t *thread) Thread {
		comments := each(t.comments, func(c *threadComment) Comment {
			return Comment{ID: c.id, Author: c.review.Author, Body: c.body, Reactions: c.reactions.contents()}
		})
		return Thread{ID: t.id(), Path: t.opening.Path, Line: t.opening.Line, Resolved: t.resolved, Comments: comments}
	})
}

// ReplyInThread adds a comment to a thread.
func (r *Repo) ReplyInThread(login string, number int, threadID int64, body string) (Delivery, error) {
	return r.changeThread(number, threadID, func(t *thread) { t.reply(login, body) })
}

// ResolveThread marks a thread as resolved.
func (r *Repo) ResolveThread(login string, number int, threadID int64) (Delivery, error) {
	return r.changeThread(number, threadID, func(t *thread) {
		if !t.resolved {
			t.resolved, t.resolver = true, login
			r.server.emit("pull_request_review_thread",
				threadEvent{r.envelope(login, "resolved"), t.json(), t.pull.summaryJSON()})
		}
	})
}

// VoteDown adds a thumbs-down to the first comment of a thread, of which no webhook tells.
func (r *Repo) VoteDown(login string, number int, threadID int64) error {
	_, err := r.changeThread(number, threadID, func(t *thread) { t.downvoters = append(t.downvoters, login) })
	return err
}

// outdated reports whether the lines that the thread is about read differently at the head.
func (t *thread) outdated() bool {
	linesAt := func(commit string) []string {
		text, _ := t.pull.repo.git("show", commit+":"+t.opening.Path) // it may have been deleted
		lines := strings.Split(text, "\n")
		return lines[min(cmp.Or(t.opening.StartLine, t.opening.Line)-1, len(lines)):min(t.opening.Line, len(lines))]
	}
	then := t.comments[0].review.CommitID
	return then != t.pull.head.sha && t.opening.Line > 0 && !slices.Equal(linesAt(then), linesAt(t.pull.head.sha))
}

func (r *Repo) changeThread(number int, id int64, change func(*thread)) (Delivery, error) {
	return r.changePull(number, func(p *pull) error {
		t, err := p.thread(id)
		if err != nil {
			return fmt.Errorf("finding thread %d: %w", id, err)
		}
		change(t)
		return nil
	})
}

func (t *thread) id() int64 { return t.comments[0].id }

func (p *pull) thread(id int64) (*thread, error) {
	return find(p.threads, func(t *thread) bool { return t.id() == id })
}

func (p *pull) threadComments() []*threadComment {
	var comments []*threadComment
	for _, t := range p.threads {
		comments = append(comments, t.comments...)
	}
	return comments
}

func (p *pull) openThread(r *review, opening ReviewComment) {
	t := &thread{pull: p, opening: opening, hunk: opening.hunkIn(p.files)}
	p.threads = append(p.threads, t)
	t.add(r, opening.Body)
}

// reply wraps the comment in a review of its own, as GitHub does.
func (t *thread) reply(author, body string) *threadComment {
	carrier := t.pull.addReview(Review{Author: author, Event: eventComment, CommitID: t.pull.head.sha})
	carrier.carriesReply = true
	return t.add(carrier, body)
}

func (t *thread) add(r *review, body string) *threadComment {
	repo := t.pull.repo
	c := &threadComment{thread: t, review: r, id: repo.server.nextID(), body: body, created: t.pull.repo.server.now()}
	t.comments = append(t.comments, c)
	repo.server.emit("pull_request_review_comment",
		threadCommentEvent{repo.envelope(r.Author, "created"), c.json(), t.pull.summaryJSON()})
	return c
}

type threadEvent struct {
	envelope
	Thread      threadJSON      `json:"thread"`
	PullRequest pullSummaryJSON `json:"pull_request"`
}

type threadCommentEvent struct {
	envelope
	Comment     threadCommentJSON `json:"comment"`
	PullRequest pullSummaryJSON   `json:"pull_request"`
}
