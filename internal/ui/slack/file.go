package slack

import (
	"context"
	"fmt"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/text/words"
)

const (
	errEmpty = fault.Refusal(
		"The message has no text. Say what Colony should build, in the same message as the mention.")
	errUnlisted = fault.Refusal("This person or channel is no longer listed in Colony's settings.")

	// namePatience is how long an issue waits for Slack to put names to IDs.
	namePatience = 3 * time.Second
)

// file hands a request to intake. Once accepted it is not checked again, as intake may already have it.
func (b *Bot) file(ctx context.Context, r *store.SlackRequest) error {
	if r.Stage == store.SlackReceived {
		if err := b.draft(ctx, r); err != nil {
			return err
		}
		if err := b.accept(ctx, r); err != nil {
			return err
		}
	}
	if err := b.Store.SaveSlackRequest(ctx, r); err != nil {
		return err
	}
	return b.Requests.File(ctx, r.Repo, r.Request)
}

// draft works out what would be filed, and where. It changes nothing outside r.
func (b *Bot) draft(ctx context.Context, r *store.SlackRequest) (err error) {
	repo, allowed := b.repoFor(r.SlackAsk)
	if !allowed {
		return errUnlisted
	}
	if r.Thread == "" {
		if err := b.read(ctx, &r.SlackAsk); err != nil {
			return err
		}
	}
	if r.Repo, err = b.Requests.Find(ctx, repo); err != nil {
		return err
	}

	thread, err := b.readThread(ctx, r.SlackAsk)
	if err != nil {
		return err
	}
	ask, asker := b.words(ctx, r.SlackAsk)
	r.Request = backlog.ExternalRequest{Key: r.Key(), Via: asker, Source: run.FromSlack}
	// The secrets go first, or the title's cut could leave a part of one that is no longer recognised.
	r.Request.Title, r.Request.Body, err = thread.request(b.Text.Secrets.Redact(ask))
	return err
}

// words returns an ask as Markdown, and who has written or chosen it.
func (b *Bot) words(ctx context.Context, ask store.SlackAsk) (text, asker string) {
	text, asker = b.spellOut(ctx, ask.Text, ask.Asker)
	return text, asker + " on Slack"
}

// spellOut returns a message as Markdown, and a user's name.
func (b *Bot) spellOut(ctx context.Context, message, user string) (text, name string) {
	ctx, cancel := context.WithTimeout(ctx, namePatience)
	defer cancel()
	self, _ := b.web.self(ctx) // without it, Colony's own mention stays in the text
	text = markdown(withoutMention(message, self), func(id string) string { return b.web.name(ctx, id) })
	if name = b.web.name(ctx, user); name != user { // people choose their own names, so the ID stays
		name = fmt.Sprintf("%s (%s)", name, user)
	}
	return text, name
}

// accept holds a request to the limits.
func (b *Bot) accept(ctx context.Context, r *store.SlackRequest) error {
	now := time.Now()
	recent, err := b.Store.CountSlackAccepted(ctx, now.Add(-time.Hour))
	if err != nil {
		return err
	}
	if recent >= b.HourlyLimit {
		limit := words.Count(b.HourlyLimit, "request")
		return fault.Refusal("Colony takes " + limit + " an hour from Slack. Ask again later.")
	}
	if r.Request.Batch, err = b.today(ctx); err == nil {
		r.Stage, r.Accepted = store.SlackAccepted, now
	}
	return err
}

// today returns the batch that holds the day's requests to their budget.
func (b *Bot) today(ctx context.Context) (int64, error) {
	today, err := b.Runs.EnsureBatch(ctx, "slack/"+time.Now().UTC().Format(time.DateOnly), b.DailyBudget)
	if err == nil && today.Spent >= today.MaxCost {
		err = fault.Refusal("Today's requests from Slack have spent their " + today.MaxCost.String() +
			". Ask again after midnight UTC.")
	}
	return today.ID, err
}

// dryRun is all that a dry run does with an ask.
func (b *Bot) dryRun(ctx context.Context, ask store.SlackAsk) {
	r := store.SlackRequest{SlackAsk: ask}
	if err := b.draft(ctx, &r); err != nil {
		b.Log.Info("dry run: would not file a Slack request", "key", r.Key(), "reason", err)
		return
	}
	b.Log.Info("dry run: would file a Slack request", "key", r.Key(),
		"repository", r.Repo.String(), "title", r.Request.Title, "via", r.Request.Via)
}
