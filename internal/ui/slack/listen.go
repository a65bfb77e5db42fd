package slack

import (
	"context"
	"time"

	"github.com/gorilla/websocket"
	sdk "github.com/slack-go/slack"
	"github.com/slack-go/slack/slackevents"
	"github.com/slack-go/slack/socketmode"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

// listener holds the Socket Mode connection.
type listener struct {
	*Bot
	streak  run.Streak
	ignored map[stranger]bool // those already logged
}

// stranger is a person in a channel where they may not ask.
type stranger struct{ user, channel string }

// listen never gives up, since nobody could ask it to resume.
func (b *Bot) listen(ctx context.Context) {
	l := listener{Bot: b, ignored: map[stranger]bool{}}
	for {
		err := l.connect(ctx)
		if ctx.Err() != nil {
			return
		}
		pause, _ := b.Breaker.Retry(&l.streak, err)
		b.Log.Error("connecting to Slack", "error", err, "pause", pause.String())
		sleep(ctx, pause)
	}
}

// connect handles events until Slack turns Colony away. The client restores a dropped connection by itself.
func (l *listener) connect(ctx context.Context) error {
	if _, err := l.web.self(ctx); err != nil {
		return err
	}
	socket := socketmode.New(l.web.client, socketmode.OptionDialer(&websocket.Dialer{
		Proxy: l.Transport.Proxy, TLSClientConfig: l.web.socketTLS, HandshakeTimeout: 30 * time.Second,
	}))
	connected, end := context.WithCancelCause(ctx)
	defer end(nil)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		end(socket.RunContext(connected))
	}()
	for {
		select {
		case <-stopped:
			return context.Cause(connected)
		case event := <-socket.Events:
			if err := l.handle(connected, socket, event); err != nil && connected.Err() == nil {
				l.Log.Error("taking an event from Slack", "error", err)
			}
		}
	}
}

func (l *listener) handle(ctx context.Context, socket *socketmode.Client, event socketmode.Event) error {
	switch data := event.Data.(type) {
	case *socketmode.ConnectedEvent:
		l.streak = run.Streak{}
		l.Log.Info("connected to Slack")
		wake(l.connected)
	case *sdk.ConnectionErrorEvent:
		return data.ErrorObj
	case *socketmode.ErrorBadMessage:
		return data.Cause
	case slackevents.EventsAPIEvent:
		ask, asked := askIn(data.InnerEvent, l.Reaction)
		if asked {
			var err error
			if asked, err = l.concerns(ctx, ask); err != nil {
				return err
			}
		}
		acknowledge := func() error { return socket.AckCtx(ctx, event.Request.EnvelopeID, nil) }
		switch {
		case !asked || !l.allows(ask):
			return acknowledge()
		case l.DryRun:
			defer l.dryRun(ctx, ask)
			return acknowledge()
		}
		// Slack sends an envelope again until it is acknowledged.
		if err := l.Store.ReceiveSlackAsk(ctx, ask); err != nil {
			return err
		}
		wake(l.received)
		return acknowledge()
	}
	return nil
}

// allows gives a stranger no answer, and one line in the log however often they ask.
func (l *listener) allows(ask store.SlackAsk) bool {
	_, allowed := l.repoFor(ask)
	if who := (stranger{ask.Asker, ask.Channel}); !allowed && !l.ignored[who] {
		l.ignored[who] = true
		l.Log.Info("ignoring Slack requests from an unlisted person or channel", "user", who.user, "channel", who.channel)
	}
	return allowed
}

func wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
