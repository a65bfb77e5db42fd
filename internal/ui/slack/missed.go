package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

const (
	// clockSlack allows for Slack's clock. Reading a request twice files it once.
	clockSlack = time.Minute
	// threadAge is how long before an absence a thread may have begun, and still be looked into.
	threadAge = 7 * 24 * time.Hour
)

// catchUpAll reads the channels after each connection, since Slack repeats an event only for a few minutes.
func (b *Bot) catchUpAll(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.connected:
		}
		var streak run.Streak
		for again := true; again && ctx.Err() == nil; {
			err := b.catchUp(ctx)
			if err == nil || ctx.Err() != nil {
				break
			}
			var pause time.Duration
			pause, again = b.Breaker.Retry(&streak, err)
			b.Log.Warn("looking for missed requests in Slack", "error", err, "retry", again)
			sleep(ctx, pause)
		}
	}
}

// catchUp reads nothing the first time: what was said before Colony ever listened is no request.
func (b *Bot) catchUp(ctx context.Context) error {
	began := time.Now()
	last, err := b.Store.LastTime(ctx, store.SlackRead)
	for _, channel := range b.Channels {
		if err != nil || last.IsZero() {
			break
		}
		err = b.readChannel(ctx, channel.ID, last.Add(-clockSlack))
		if !fault.IsOutage(err) && errors.As(err, new(sdk.SlackErrorResponse)) {
			b.Log.Warn("reading a Slack channel", "channel", channel.ID, "error", err) // which holds up no other
			err = nil
		}
	}
	if err != nil {
		return err
	}
	return b.Store.SetLastTime(ctx, store.SlackRead, began)
}

func (b *Bot) readChannel(ctx context.Context, channel string, since time.Time) error {
	self, err := b.web.self(ctx)
	if err != nil {
		return err
	}
	messages, err := b.web.history(ctx, channel, timestamp(since.Add(-threadAge)))
	for _, parent := range slices.Clone(messages) {
		if err == nil && parseTime(parent.LatestReply).After(since) {
			var replies []sdk.Message
			replies, err = b.web.replies(ctx, channel, parent.Timestamp, timestamp(since))
			messages = append(messages, replies...)
		}
	}
	for _, m := range messages {
		if ask, asked := b.askOf(m, channel, self); err == nil && asked && ask.At.After(since) {
			if asked, err = b.concerns(ctx, ask); asked && err == nil {
				err = b.Store.ReceiveSlackAsk(ctx, ask)
				wake(b.received)
			}
		}
	}
	return err
}

// askOf is askIn for a message in a channel's history. That has no time for a reaction, so it gets the message's own.
func (b *Bot) askOf(m sdk.Message, channel, self string) (store.SlackAsk, bool) {
	allowed := func(user string) bool { return slices.Contains(b.Users, user) }
	ask := store.SlackAsk{Channel: channel, Message: m.Timestamp, At: parseTime(m.Timestamp)}
	if m.BotID == "" && m.Edited == nil && allowed(m.User) && strings.Contains(m.Text, "<@"+self) {
		ask.Asker, ask.Thread, ask.Text = m.User, cmp.Or(m.ThreadTimestamp, m.Timestamp), m.Text
		return ask, true
	}
	for _, reaction := range m.Reactions {
		emoji, _, _ := strings.Cut(reaction.Name, "::")
		if i := slices.IndexFunc(reaction.Users, allowed); i >= 0 && emoji == b.Reaction {
			ask.Asker = reaction.Users[i]
			return ask, true
		}
	}
	ask.Asker, ask.Thread, ask.Text, ask.Overheard = m.User, m.ThreadTimestamp, m.Text, true
	return ask, m.BotID == "" && allowed(m.User)
}

func timestamp(t time.Time) string { return strconv.FormatInt(t.Unix(), 10) }
