package slack

import (
	"cmp"
	"context"
	"strconv"
	"strings"
	"time"

	sdk "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/text/collect"
)

const (
	errEdited = fault.Refusal(
		"This message was edited after the reaction. Read it again, then remove the reaction and add it again.")
	errByApp = fault.Refusal("An app wrote this message. Mention Colony, and say what you want in your own words.")
	errGone  = fault.Refusal("The message was deleted.")
)

// askIn reports false for an event that asks for nothing.
func askIn(event slackevents.EventsAPIInnerEvent, reaction string) (store.SlackAsk, bool) {
	switch e := event.Data.(type) {
	case *slackevents.AppMentionEvent:
		return store.SlackAsk{
			Channel: e.Channel, Message: e.TimeStamp, Asker: e.User, At: parseTime(e.TimeStamp),
			Thread: cmp.Or(e.ThreadTimeStamp, e.TimeStamp), Text: e.Text,
		}, e.BotID == "" && e.Edited == nil // Slack reports a mention again when its message is edited
	case *slackevents.MessageEvent:
		return store.SlackAsk{
			Channel: e.Channel, Message: e.TimeStamp, Asker: e.User, At: parseTime(e.TimeStamp),
			Thread: e.ThreadTimeStamp, Text: e.Text, Overheard: true,
		}, e.BotID == "" && collect.OneOf(e.SubType, "", "thread_broadcast", "file_share")
	case *slackevents.ReactionAddedEvent:
		emoji, _, _ := strings.Cut(e.Reaction, "::") // its skin tone follows
		return store.SlackAsk{
			Channel: e.Item.Channel, Message: e.Item.Timestamp, Asker: e.User, At: parseTime(e.EventTimestamp),
		}, e.Item.Type == "message" && emoji == reaction
	}
	return store.SlackAsk{}, false
}

// concerns reports whether an ask is for Colony. A plain message is, in the thread of a request. One with a mention
// arrives as that too.
func (b *Bot) concerns(ctx context.Context, ask store.SlackAsk) (bool, error) {
	if !ask.Overheard {
		return true, nil
	}
	live, err := b.liveRequest(ctx, ask)
	if err != nil || live == nil {
		return false, err
	}
	self, err := b.web.self(ctx)
	return !strings.Contains(ask.Text, "<@"+self), err
}

// read fills in the message that a reaction is to, provided that it is what the asker saw.
func (b *Bot) read(ctx context.Context, ask *store.SlackAsk) error {
	message, err := b.web.message(ctx, ask.Channel, ask.Message)
	if err != nil {
		return err
	}
	ask.Thread = cmp.Or(message.ThreadTimestamp, ask.Message)
	switch {
	case message.BotID != "": // its text need not be what Slack shows
		return errByApp
	case message.SubType == "tombstone":
		return errGone
	case editedSince(*message, *ask):
		return errEdited
	}
	ask.Text = message.Text
	return nil
}

// editedSince counts an edit in the second of the ask, since Slack records no more of it.
func editedSince(m sdk.Message, ask store.SlackAsk) bool {
	return m.Edited != nil && parseTime(m.Edited.Timestamp).Unix() >= ask.At.Unix()
}

// parseTime reads a timestamp such as "1700000000.000100", and anything else as the epoch.
func parseTime(timestamp string) time.Time {
	seconds, _ := strconv.ParseFloat(timestamp, 64)
	return time.UnixMilli(int64(seconds * 1000))
}
