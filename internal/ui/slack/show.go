package slack

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/engine/store"
)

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
