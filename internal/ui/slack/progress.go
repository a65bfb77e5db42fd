package slack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
)

// progress is what a request's message says.
type progress struct {
	headline string // plain text
	detail   string // plain text, which may quote an agent
	next     string // Slack's markup: only Colony's own words and links
	pace     pace
}

// pace says how soon a request may move again.
type pace int

const (
	moving pace = iota
	idle        // it waits for a person, or for its turn
	over
)

var (
	filing  = progress{headline: "Colony is filing an issue"}
	delayed = progress{headline: "Colony has this request, but cannot file it yet", next: "It will try again by itself."}
)

func refused(why string) progress {
	return progress{headline: "Colony will not build this", detail: why, pace: over}
}

func (b *Bot) progressOf(ctx context.Context, r *store.SlackRequest) (progress, error) {
	if r.Stage == store.SlackRefused {
		return refused(string(r.Refusal)), nil
	}
	switch trace, err := b.Runs.Trace(ctx, r.Key()); {
	case err != nil || trace == nil:
		return filing, err
	case trace.Run != nil:
		return describe(*trace, b.GitHubURL+"/"+trace.Repo.String()), nil
	case trace.Failure != "":
		p := refused(trace.Failure)
		p.next = "*Next:* once that is fixed, ask again in a new message."
		return p, nil
	default:
		return filing, nil
	}
}

func describe(t store.Trace, repoURL string) progress {
	r := *t.Run
	p := progress{headline: message.Headline(r), detail: r.Reason, pace: idle}
	if r.State == run.Running {
		p.detail, p.pace = "", moving // the reason changes too often to be worth an edit
	} else if r.State.Ended() {
		p.pace = over
	}

	issue := fmt.Sprintf("<%s/issues/%d|issue #%[2]d>", repoURL, t.Number)
	switch pull := r.Work.PullRequest; {
	case pull != nil && r.State == run.Done:
		p.detail = ""
		p.next = fmt.Sprintf("*Next:* review <%s/pull/%d|pull request #%[2]d>, for %s. It cost %s.",
			repoURL, pull.Number, issue, t.Spent)
	case r.Cause == run.Question:
		p.next = "*Next:* comment `/colony answer` with your answer on " + issue + "."
	case r.Cause == run.Unapproved:
		p.next = "*Next:* read the plan on " + issue + ", and comment `/colony approve` there."
	case r.State.Ended() || r.State == run.Blocked || r.State == run.Paused:
		p.next = "*Next:* see " + issue + ", where Colony's comment says what you can do."
	default:
		p.next = "Follow it on " + issue + "."
	}
	return p
}

// maxText keeps a block within Slack's 3,000 characters, even if every one is escaped.
const maxText = 580

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", ":\u200b//")

// show makes the request's one message say p.
func (b *Bot) show(ctx context.Context, r *store.SlackRequest, p progress) (err error) {
	digest := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, p)))
	if digest == r.Shown || r.Thread == "" { // a message that could not be read has no known thread
		return nil
	}
	if r.Reply == "" { // an earlier post may have arrived though its answer did not
		if r.Reply, err = b.web.findReply(ctx, r.SlackAsk); err != nil {
			return err
		}
	}
	// An edit, likewise: after a failure nothing is known of what the message says.
	r.Shown = ""
	if r.Reply == "" {
		r.Reply, err = b.web.post(ctx, r.Channel, r.Thread, b.render(p, r.Key()))
	} else {
		err = b.web.update(ctx, r.Channel, r.Reply, b.render(p, r.Key()))
	}
	if err == nil {
		r.Shown = digest
	}
	return err
}

// render marks the message with the request's key, as the ID of its first block.
func (b *Bot) render(p progress, key string) sdk.MsgOption {
	blocks := []sdk.Block{sdk.NewSectionBlock(b.plain(p.headline), nil, nil, sdk.SectionBlockOptionBlockID(key))}
	if detail := b.plain(p.detail); strings.TrimSpace(detail.Text) != "" {
		blocks = append(blocks, sdk.NewSectionBlock(detail, nil, nil))
	}
	if p.next != "" {
		next := &sdk.TextBlockObject{Type: sdk.MarkdownType, Text: p.next, Verbatim: true}
		blocks = append(blocks, sdk.NewSectionBlock(next, nil, nil))
	}
	return sdk.MsgOptionCompose(
		sdk.MsgOptionBlocks(blocks...),
		sdk.MsgOptionText(b.plain(p.headline).Text, false), // for notifications
		sdk.MsgOptionDisableMarkdown(), sdk.MsgOptionParse(false),
		sdk.MsgOptionDisableLinkUnfurl(), sdk.MsgOptionDisableMediaUnfurl(),
	)
}

// plain is text that cannot mention, link or format.
func (b *Bot) plain(text string) *sdk.TextBlockObject {
	text = escape.Replace(b.Text.Plain(text, maxText))
	return &sdk.TextBlockObject{Type: sdk.PlainTextType, Text: text, Emoji: new(false)}
}
