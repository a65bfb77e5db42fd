package intake

import (
	"context"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// Press is a button on a run's page.
type Press struct {
	Key    string // the same if a browser sends it twice
	Sender string
	Shown  store.Entry
	Stops  int // as the page had them
	command.Command
}

// Command treats a button as the sender's comment, and returns its answer.
// If ctx ends first, the command is still carried out.
func (q Requests) Command(ctx context.Context, p Press) (run.Notice, error) {
	asked := p.Shown.Run.Request
	events := Events(github.Delivery{ID: p.Key, Signals: []github.Signal{{
		Kind: github.Commanded, Repo: p.Shown.Change.Repo, Number: p.Shown.Change.Number, OnPull: p.Shown.Run.Flow.OnPull(),
		Sender: p.Sender, Command: p.Command, Shown: &github.Shown{Run: p.Shown.Run.ID, Stops: p.Stops},
		Saw: github.Snapshot{At: time.Now(), Title: asked.Title, Body: asked.Body},
	}}})
	if err := q.Store.Receive(ctx, events); err != nil {
		return run.Notice{}, err
	}
	for ticks := time.Tick(50 * time.Millisecond); ; <-ticks {
		if reply, handled, err := q.Store.Reply(ctx, events[0].Key); handled || err != nil {
			return reply, err
		}
	}
}

// commandedWithWords is commanded for a button that was pressed with something typed. Those words go on the issue,
// where the rest of the team follows the work, and to the builder unless they say why it was cancelled.
func (r request) commandedWithWords(ctx context.Context) (decision, error) {
	decide, err := r.commanded(ctx)
	if decide == nil || err != nil {
		return decide, err
	}
	return func(c store.Current) store.Next {
		next, verb := decide(c), r.Command.Verb
		if slices.ContainsFunc(next.Notices, func(n run.Notice) bool { return n.Reaction == run.Declined }) {
			return next
		}
		switch last := len(next.Moves) - 1; {
		case last < 0 || verb == command.Answer || verb == command.Cancel:
		case verb == command.Say:
			next.Moves[last].Run = next.Moves[last].Run.ReplyOn(r.key, max(r.Number, 0))
		default:
			note := r.remark(r.Command.Text)
			note.Passive = true
			next.Moves[last].Run = next.Moves[last].Run.Hear(note).Run
		}
		if r.Number > 0 {
			next.Notices = append(next.Notices,
				run.Notice{Key: r.key + "-words", Body: r.Messages.FromDashboard(r.Sender, verb, r.Command.Text)})
		}
		return next
	}, nil
}
