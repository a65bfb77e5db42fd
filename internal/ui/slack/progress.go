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
	"colony.example/colony/internal/run/pr"
)

// progress is what a request's message says.
type progress struct {
	headline string // plain text
	detail   string // plain text, which may quote an agent
	next     string // Slack's markup: only Colony's own words and links
	reply    string // plain text: the builder's, to a message
	silent   bool   // it is not worth a message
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
	if r.Stage == store.SlackRelayed {
		return b.replyTo(ctx, r)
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
	if t.Pull != nil && t.Run.State == run.Done {
		return describePull(t, repoURL)
	}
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
		p.next = "*Next:* answer in this thread, or on " + issue + "."
	case r.Cause == run.Unapproved:
		p.next = "*Next:* read the plan on " + issue + ", and comment `/colony approve` there."
	case r.State.Ended() || r.State == run.Blocked || r.State == run.Paused:
		p.next = "*Next:* see " + issue + ", where Colony's comment says what you can do."
	default:
		p.next = "Follow it on " + issue + "."
	}
	return p
}

// describePull follows a request's pull request until that is merged or closed.
func describePull(t store.Trace, repoURL string) progress {
	pull := fmt.Sprintf("<%s/pull/%d|pull request #%[2]d>", repoURL, t.Pull.Number)
	p := progress{headline: message.Headline(*t.Run), pace: idle}
	p.next = fmt.Sprintf("*Next:* review %s, for <%s/issues/%d|issue #%[3]d>. It cost %s.",
		pull, repoURL, t.Number, t.Spent)
	switch r := t.OnPull; {
	case t.Pull.Outcome != pr.StillOpen:
		return progress{headline: "The pull request was " + string(t.Pull.Outcome), next: "See " + pull + ".", pace: over}
	case r == nil || r.Quiet():
	case r.Cause == run.Question:
		p.headline, p.detail, p.next = message.Headline(*r), r.Reason, "*Next:* answer in this thread, or on "+pull+"."
	case r.NeedsAttention():
		p.headline, p.detail, p.next = message.Headline(*r), r.Reason, "*Next:* see "+pull+"."
	default:
		p.headline = message.Headline(*r)
	}
	return p
}

// maxText keeps a block within Slack's 3,000 characters, even if every one is escaped.
const maxText = 580

var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", ":\u200b//")

// show makes the request's one message say p.
func (b *Bot) show(ctx context.Context, r *store.SlackRequest, p progress) (err error) {
	if p.silent {
		return nil
	}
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
	if p.reply != "" {
		blocks = append(blocks, sdk.NewSectionBlock(b.long(p.reply), nil, nil))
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

// long is plain, with as much of the text as a block has room for.
func (b *Bot) long(text string) *sdk.TextBlockObject {
	const room = 2900
	block := b.plain(text)
	if whole := escape.Replace(b.Text.Plain(text, room-300)); len(whole) <= room {
		block.Text = whole
	}
	return block
}
