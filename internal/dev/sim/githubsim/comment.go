package githubsim

import (
	"fmt"
	"slices"
	"time"
)

// Comment is a snapshot of a comment.
type Comment struct {
	ID        int64
	Author    string
	Body      string
	Reactions []string // such as "eyes" or "+1"
	Edits     int
}

type comment struct {
	issue     *Issue
	id        int64
	author    string
	body      string
	created   time.Time
	updated   time.Time
	edited    *time.Time
	edits     int
	reactions reactions
}

// Comment posts a comment.
func (i *Issue) Comment(login, body string) Delivery {
	return i.repo.server.asPerson(func() { i.addComment(login, body) })
}

// CommentAcrossSeconds posts a comment that is updated a second after it is created, though nobody edits it.
func (i *Issue) CommentAcrossSeconds(login, body string) Delivery {
	return i.repo.server.asPerson(func() {
		c := i.addComment(login, body)
		c.updated = c.created.Add(time.Second)
	})
}

// EditComment replaces the body of a comment, which need not be login's own.
func (i *Issue) EditComment(login string, id int64, body string) (Delivery, error) {
	return i.changeComment(id, func(c *comment) { c.edit(login, body) })
}

// DeleteComment deletes a comment, as the issue's author.
func (i *Issue) DeleteComment(id int64) (Delivery, error) {
	return i.changeComment(id, func(c *comment) {
		i.repo.comments = slices.DeleteFunc(i.repo.comments, func(other *comment) bool { return other == c })
		c.announce(i.author, "deleted", changesJSON{})
	})
}

func (i *Issue) changeComment(id int64, change func(*comment)) (Delivery, error) {
	return i.repo.server.tryAsPerson(func() error {
		c, err := findComment(i.comments(), id)
		if err != nil {
			return fmt.Errorf("finding comment %d: %w", id, err)
		}
		change(c)
		return nil
	})
}

// Comments returns the comments, oldest first.
func (i *Issue) Comments() []Comment {
	i.repo.server.mu.Lock()
	defer i.repo.server.mu.Unlock()
	return each(i.comments(), func(c *comment) Comment {
		return Comment{ID: c.id, Author: c.author, Body: c.body, Reactions: c.reactions.contents(), Edits: c.edits}
	})
}

func (i *Issue) comments() []*comment {
	return slices.DeleteFunc(slices.Clone(i.repo.comments), func(c *comment) bool { return c.issue != i })
}

func findComment(comments []*comment, id int64) (*comment, error) {
	return find(comments, func(c *comment) bool { return c.id == id })
}

func (i *Issue) addComment(author, body string) *comment {
	now := i.repo.server.now()
	c := &comment{issue: i, id: i.repo.server.nextID(), author: author, body: body, created: now, updated: now}
	i.repo.comments = append(i.repo.comments, c)
	c.announce(author, "created", changesJSON{})
	return c
}

func (c *comment) edit(sender, body string) {
	changes := changesJSON{Body: &formerJSON{From: c.body}}
	c.body, c.updated, c.edited = body, c.issue.repo.server.now(), new(c.issue.repo.server.now())
	c.edits++
	c.announce(sender, "edited", changes)
}

type issueCommentEvent struct {
	envelope
	Issue   issueJSON   `json:"issue"`
	Comment commentJSON `json:"comment"`
	Changes changesJSON `json:"changes,omitzero"`
}

func (c *comment) announce(sender, action string, changes changesJSON) {
	c.issue.updated = c.issue.repo.server.now()
	repo := c.issue.repo
	repo.server.emit("issue_comment", issueCommentEvent{repo.envelope(sender, action), c.issue.json(), c.json(), changes})
}
