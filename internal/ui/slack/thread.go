package slack

import (
	"context"
	"slices"
	"strings"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

const (
	errThreadEdited = fault.Refusal("A message in this thread was edited after you asked. Read it, and ask again.")
	errNoThread     = fault.Refusal("Colony reads neither apps' messages nor files, and this thread has nothing else. " +
		"Say what you want in your own words.")

	maxThread  = 40 << 10 // which leaves room in an issue for the ask itself
	maxMessage = 12 << 10
	// An ask of fewer words, such as "please fix this", only points at its thread.
	selfSufficient = 8
)

// thread is what people had said before an ask, which the asker has seen and stands behind.
type thread struct {
	title    string   // from the first message, unless an app wrote that
	messages []string // with their authors, and fenced, so that no line of them is taken for a spec's
	leftOut  int
}

func (b *Bot) readThread(ctx context.Context, ask store.SlackAsk) (t thread, _ error) {
	if ask.Thread == ask.Message {
		return t, nil
	}
	self, err := b.web.self(ctx)
	if err != nil {
		return t, err
	}
	all, err := b.web.replies(ctx, ask.Channel, ask.Thread, "")
	if err != nil {
		return t, err
	}
	all = slices.DeleteFunc(all, func(m sdk.Message) bool {
		return m.Timestamp >= ask.Message || m.User == self || m.SubType == "tombstone"
	})
	// The first message is the report, and the latest say most about what is wanted now.
	room := maxThread - maxMessage
	for i, m := range slices.Backward(all) {
		// An app's text need not be what Slack shows.
		if m.BotID != "" || m.Text == "" || (i > 0 && room < min(len(m.Text), maxMessage)) {
			t.leftOut++
			continue
		}
		if editedSince(m, ask) {
			return t, errThreadEdited
		}
		text, author := b.spellOut(ctx, m.Text, m.User)
		text = markup.Cut(b.Text.Secrets.Redact(text), maxMessage)
		t.title, room = titleOf(text), room-len(text)-len(author)
		t.messages = slices.Insert(t.messages, 0, author+" wrote:\n\n"+markup.Fence(text, ""))
	}
	return t, nil
}

// request is the title and the body of the issue for an ask in the thread, or in none.
func (t thread) request(ask string) (title, body string, _ error) {
	title, pointsAtThread := titleOf(ask), len(strings.Fields(ask)) < selfSufficient
	switch {
	case len(t.messages) == 0 && t.leftOut > 0 && pointsAtThread:
		return "", "", errNoThread
	case len(t.messages) == 0 && title == "":
		return "", "", errEmpty
	case len(t.messages) == 0:
		return title, ask, nil
	case pointsAtThread:
		title = titleOf(strings.TrimPrefix(strings.TrimRight(title, ".:!")+": "+t.title, ": "))
	}
	body = ask + "\n\n## What was said before, in the Slack thread\n\n" + strings.Join(t.messages, "\n\n")
	if t.leftOut > 0 {
		body += "\n\nLeft out, as an app's, a file or too long: " + words.Count(t.leftOut, "message") + "."
	}
	return title, strings.TrimSpace(body), nil
}
