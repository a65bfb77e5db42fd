package intake

import (
	"context"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/discussion"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

// snapshot is the task as its sender approved it: the text from their
// own event, and the comments that they can be taken to stand behind.
func (r request) snapshot(ctx context.Context) (task run.Request, err error) {
	task = run.Request{
		Actor: r.Sender, At: r.Saw.At, Number: r.Number,
		Title: markup.VisibleCharacters(r.Saw.Title), Body: markup.Visible(r.Saw.Body),
	}
	if r.Kind != github.Labelled || r.Saw.Comments > 0 {
		task.Comments, task.Withheld, err = discussion.Comments(ctx, r.GitHub, r.ref(), r.Sender, r.Saw.Seen())
	}
	return task, err
}

func (r request) ref() run.Ref { return run.Ref{Repo: r.Repo, Number: r.Number} }
