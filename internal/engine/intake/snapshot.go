package intake

import (
	"context"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const (
	maxCommentBytes = 128 << 10 // in all
	maxCommenters   = 50        // each costs a request
)

// snapshot is the task as its sender approved it: the text from their
// own event, and the comments that they can be taken to stand behind.
func (r request) snapshot(ctx context.Context) (run.Request, error) {
	task := run.Request{
		Actor: r.Sender, At: r.Saw.At, Number: r.Number,
		Title: markup.VisibleCharacters(r.Saw.Title), Body: markup.Visible(r.Saw.Body),
	}
	if r.Kind == github.Labelled && r.Saw.Comments == 0 {
		return task, nil
	}
	self, err := r.GitHub.Identity(ctx)
	if err != nil {
		return run.Request{}, err
	}
	comments, err := r.GitHub.Comments(ctx, r.Repo, r.Number)
	if err != nil {
		return run.Request{}, err
	}

	room, writers := maxCommentBytes, map[string]bool{r.Sender: r.Sender != ""}
	for position, c := range comments {
		author := c.User.Login
		if author == self.Login {
			continue
		}
		if _, known := writers[author]; !known && !c.User.IsBot() && len(writers) < maxCommenters {
			if writers[author], err = r.GitHub.CanWrite(ctx, r.Repo, author); err != nil {
				return run.Request{}, err
			}
		}
		why := r.whyWithheld(c, position, writers[author])
		var body string
		if why == "" {
			body = strings.TrimSpace(markup.Visible(c.Body))
		}
		if len(body) > room {
			why = "the comments before it reached the size limit"
		}
		if why != "" {
			task.Withheld = append(task.Withheld, run.Withheld{ID: c.ID, Author: author, Why: why})
			continue
		}
		if body != "" && !isBareCommand(body) {
			room -= len(body)
			task.Comments = append(task.Comments, run.Comment{Author: author, Body: body})
		}
	}
	return task, nil
}

// whyWithheld says why a comment is withheld, if it is.
func (r request) whyWithheld(c github.Comment, position int, byWriter bool) string {
	// GitHub's times are whole seconds, so within the sender's second only an unedited comment that they saw counts.
	unchanged := c.Updated.Before(r.Saw.At) ||
		(c.Updated.Equal(r.Saw.At) && c.Updated.Equal(c.Created) && position < r.Saw.Comments)
	switch {
	case byWriter:
		return ""
	case c.User.Login == "" || c.User.Login != r.Saw.Reporter:
		return "its author is neither the reporter nor known to have write access"
	case !unchanged:
		return "it was written or edited after the run was asked for"
	}
	return ""
}

// isBareCommand is a comment that says nothing about the task.
func isBareCommand(body string) bool {
	commands := command.Parse(body)
	return len(commands) == 1 && commands[0].Verb != command.Answer && len(strings.Fields(body)) <= 3
}
