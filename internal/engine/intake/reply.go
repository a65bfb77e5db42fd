package intake

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

func always(next store.Next) decision { return func(store.Current) store.Next { return next } }

// accept acknowledges the signal, with a reply if there is one, and makes the moves.
func (r request) accept(reply string, moves ...run.Move) store.Next {
	if r.CommentID == 0 && reply == "" {
		return store.Next{Moves: moves}
	}
	return store.Next{Moves: moves, Notices: r.notice(run.Accepted, reply)}
}

// decline tells the sender why nothing was done.
func (r request) decline(format string, args ...any) store.Next {
	return store.Next{Notices: r.notice(run.Declined, fmt.Sprintf(format, args...))}
}

// refuse is the decision to decline, whatever the change's state.
func (r request) refuse(format string, args ...any) decision {
	return always(r.decline(format, args...))
}

func (r request) notice(reaction run.Reaction, body string) []run.Notice {
	n := run.Notice{
		Key: r.key, Body: body, ReactTo: r.CommentID, Inline: r.Inline, Reaction: reaction, Private: r.Shown != nil,
	}
	if m := r.Remark; m != nil && m.Number == 0 {
		n.Key, n.Private = m.Key, true
	} else if m != nil {
		n.Number, n.Thread = m.Number, m.Thread
	} else if r.Kind == github.Said {
		n.Thread = r.Thread
	}
	return []run.Notice{n}
}

// apologise answers a signal that could not be handled, if it was surely meant for Colony.
func (r request) apologise(ctx context.Context, cause error) decision {
	triggered := r.Kind == github.Labelled && strings.EqualFold(r.Label, config.Label())
	triggered = triggered || r.Remark != nil || (r.Kind == github.Said && r.mentioned(ctx))
	if !triggered && r.Kind != github.Commanded && r.Kind != github.ChangesRequested {
		return nil
	}
	return r.refuse("Colony could not act on this, because of the error below. Ask again once that is fixed.\n\n%s",
		r.Messages.Text.Block(cause.Error(), "", 2000))
}

func (r request) mentioned(ctx context.Context) bool {
	self, err := r.GitHub.Identity(ctx)
	return err == nil && command.Listen(r.Text, strings.TrimSuffix(self.Login, "[bot]")).Addressed
}
