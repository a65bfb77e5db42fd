package slack

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/slack-go/slack"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run/fault"
)

// web is the part of Slack's Web API that Colony uses.
type web struct {
	client    *sdk.Client
	socketTLS *tls.Config
	user      atomic.Pointer[string] // Colony's own ID, once known
	limited   sync.Map               // by method, until when Slack has limited it, so that every request waits
}

func newWeb(settings Settings, transport *http.Transport) *web {
	w := &web{client: sdk.New(settings.BotToken,
		sdk.OptionAppLevelToken(settings.AppToken), sdk.OptionAPIURL(settings.APIURL+"/"),
		sdk.OptionHTTPClient(&http.Client{Transport: transport, Timeout: 10 * time.Second}))}
	if w.socketTLS = transport.Clone().TLSClientConfig; w.socketTLS != nil {
		w.socketTLS.NextProtos = nil // the transport offers HTTP/2, over which no websocket opens
	}
	return w
}

func (w *web) self(ctx context.Context) (string, error) {
	if user := w.user.Load(); user != nil {
		return *user, nil
	}
	identity, err := call(w, "auth.test", func() (*sdk.AuthTestResponse, error) {
		return w.client.AuthTestContext(ctx)
	})
	if err != nil {
		return "", err
	}
	w.user.Store(&identity.UserID)
	return identity.UserID, nil
}

// name is what a user or a public channel is called, or else its ID.
func (w *web) name(ctx context.Context, id string) string {
	var name string
	if strings.HasPrefix(id, "C") {
		channel, err := call(w, "conversations.info", func() (*sdk.Channel, error) {
			return w.client.GetConversationInfoContext(ctx, &sdk.GetConversationInfoInput{ChannelID: id})
		})
		if err == nil {
			name = channel.Name
		}
	} else {
		user, err := call(w, "users.info", func() (*sdk.User, error) { return w.client.GetUserInfoContext(ctx, id) })
		if err == nil {
			name = cmp.Or(user.Profile.DisplayName, user.RealName, user.Name)
		}
	}
	return cmp.Or(strings.Join(strings.Fields(name), " "), id)
}

// message reads a message that has a reaction. Unlike a channel's history, this reaches into threads.
func (w *web) message(ctx context.Context, channel, timestamp string) (*sdk.Message, error) {
	item, err := call(w, "reactions.get", func() (sdk.ReactedItem, error) {
		return w.client.GetReactionsContext(ctx, sdk.NewRefToMessage(channel, timestamp), sdk.GetReactionsParameters{})
	})
	answer, _ := errors.AsType[sdk.SlackErrorResponse](err)
	if answer.Err == "message_not_found" || (err == nil && item.Message == nil) {
		return nil, errGone
	}
	return item.Message, err
}

// findReply returns the timestamp of Colony's message about an ask, or nothing.
func (w *web) findReply(ctx context.Context, ask store.SlackAsk) (string, error) {
	self, err := w.self(ctx)
	if err != nil {
		return "", err
	}
	replies, err := w.replies(ctx, ask.Channel, ask.Thread, ask.Message)
	for _, m := range replies {
		if blocks := m.Blocks.BlockSet; m.User == self && len(blocks) > 0 && blocks[0].ID() == ask.Key() {
			return m.Timestamp, nil
		}
	}
	return "", err
}

// replies reads a thread from a timestamp on. With an error, it returns what it has read.
func (w *web) replies(ctx context.Context, channel, thread, oldest string) (all []sdk.Message, _ error) {
	query := sdk.GetConversationRepliesParameters{ChannelID: channel, Timestamp: thread, Oldest: oldest, Limit: 200}
	for {
		page, err := call(w, "conversations.replies", func() (page []sdk.Message, err error) {
			page, _, query.Cursor, err = w.client.GetConversationRepliesContext(ctx, &query)
			return page, err
		})
		if all = append(all, page...); err != nil || query.Cursor == "" {
			return all, err
		}
	}
}

// history reads a channel from a timestamp on, without the replies in its threads.
func (w *web) history(ctx context.Context, channel, oldest string) (all []sdk.Message, _ error) {
	query := sdk.GetConversationHistoryParameters{ChannelID: channel, Oldest: oldest, Limit: 200}
	for {
		page, err := call(w, "conversations.history", func() (*sdk.GetConversationHistoryResponse, error) {
			return w.client.GetConversationHistoryContext(ctx, &query)
		})
		if err != nil {
			return nil, err
		}
		if all, query.Cursor = append(all, page.Messages...), page.ResponseMetaData.NextCursor; query.Cursor == "" {
			return all, nil
		}
	}
}

func (w *web) post(ctx context.Context, channel, thread string, content sdk.MsgOption) (string, error) {
	return call(w, "chat.postMessage", func() (string, error) {
		_, timestamp, err := w.client.PostMessageContext(ctx, channel, sdk.MsgOptionTS(thread), content)
		return timestamp, err
	})
}

func (w *web) update(ctx context.Context, channel, timestamp string, content sdk.MsgOption) error {
	_, err := call(w, "chat.update", func() (string, error) {
		_, timestamp, _, err := w.client.UpdateMessageContext(ctx, channel, timestamp, content)
		return timestamp, err
	})
	return err
}

// transient lists the errors that say nothing about the request: Slack is failing, or rejects the operator's token.
var transient = []string{
	"fatal_error", "internal_error", "ratelimited", "request_timeout", "service_unavailable",
	"account_inactive", "invalid_auth", "token_expired", "token_revoked",
}

// call calls a method unless it is limited. Any failure but a considered refusal is an outage.
func call[T any](w *web, method string, do func() (T, error)) (result T, err error) {
	stored, _ := w.limited.Load(method)
	until, _ := stored.(time.Time)
	if left := time.Until(until); left > 0 {
		return result, &fault.Outage{Service: "Slack", RetryAfter: left, Err: errors.New(method + " is rate-limited")}
	}
	if result, err = do(); err == nil {
		return result, nil
	}
	err = fmt.Errorf("%s: %w", method, err)
	if answer, refused := errors.AsType[sdk.SlackErrorResponse](err); refused && !slices.Contains(transient, answer.Err) {
		return result, err
	}
	outage := &fault.Outage{Service: "Slack", Err: err}
	if limit, limited := errors.AsType[*sdk.RateLimitedError](err); limited {
		outage.RetryAfter = limit.RetryAfter
		w.limited.Store(method, time.Now().Add(limit.RetryAfter))
	}
	return result, outage
}
