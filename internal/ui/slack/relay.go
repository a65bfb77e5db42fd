package slack

import (
	"context"
	"strings"
	"time"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

// A reply is looked for often at first, and not at all after a day: an answer to a question gets none.
const replySoon, replyAtLast = 15 * time.Minute, 24 * time.Hour

// liveRequest returns the request in whose thread something was said, while Colony is still at work on it.
func (b *Bot) liveRequest(ctx context.Context, ask store.SlackAsk) (*store.Trace, error) {
	if ask.Thread == "" || ask.Thread == ask.Message {
		return nil, nil
	}
	key, err := b.Store.SlackRequestIn(ctx, ask)
	if err != nil || key == "" {
		return nil, err
	}
	trace, err := b.Runs.Trace(ctx, key)
	if err != nil || trace == nil || trace.Failure != "" || (trace.Run != nil && !trace.Live()) {
		return nil, err
	}
	return trace, nil
}

// relay hands a message in such a thread to the builder.
func (b *Bot) relay(ctx context.Context, r *store.SlackRequest, to store.Trace) error {
	if to.Run == nil { // its issue is being filed
		r.Due = time.Now().Add(b.Gap)
		return nil
	}
	if _, allowed := b.repoFor(r.SlackAsk); !allowed {
		return errUnlisted
	}
	text, asker := b.words(ctx, r.SlackAsk)
	speech := command.Listen(text, "")
	forOthers := r.Overheard && strings.HasPrefix(strings.TrimSpace(r.Text), "<@")
	if text == "" || forOthers || (speech.Courtesy && (speech.Thanks || to.Run.Cause != run.Question)) {
		r.Stage, r.Due = store.SlackRelayed, time.Time{}
		return nil
	}
	today, err := b.today(ctx)
	if err != nil {
		return err
	}
	m := run.Remark{
		Key: r.Key(), Author: asker, At: r.At, Text: markup.VisibleCharacters(text),
		Addressed: !r.Overheard, Question: speech.Question,
	}
	issue := run.Ref{Repo: to.Repo, Number: to.Number}
	if err = b.Store.Receive(ctx, intake.Relay(issue, false, m.Key, m, today)); err == nil {
		r.Stage = store.SlackRelayed
	}
	return err
}

func (b *Bot) replyTo(ctx context.Context, r *store.SlackRequest) (progress, error) {
	text, dealtWith, err := b.Store.SlackReply(ctx, r.SlackAsk)
	p := progress{headline: "Colony has passed that to the builder", silent: r.Overheard}
	switch age := time.Since(r.At); {
	case text != "":
		p = progress{headline: "Colony replies", reply: text, pace: over}
	case dealtWith || age > replyAtLast:
		p.pace = over
	case age > replySoon:
		p.pace = idle
	}
	return p, err
}
