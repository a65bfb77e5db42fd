package slack

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/slacksim"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

const (
	channel, otherChannel = "C1", "C2"
	asker, secondAsker    = "U1", "U2"
	outsider              = "U9"
	colony                = "<@" + slacksim.BotUser + ">"
)

// world is a bot between a simulated Slack and an intake that the test controls.
type world struct {
	*testing.T
	slack   *slacksim.Server
	intake  *fakeIntake
	config  Config
	logFile string
	logged  chan struct{}
	stop    func()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newStoppedWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{
		T: t, slack: slacksim.Start(grantedScopes(t)), intake: &fakeIntake{}, stop: func() {},
		logFile: filepath.Join(t.TempDir(), "log"), logged: make(chan struct{}, 1),
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(w.slack.CA)
	log := must(os.Create(w.logFile))
	w.config = Config{
		Settings: Settings{
			AppToken: w.slack.AppToken, BotToken: w.slack.BotToken, APIURL: w.slack.APIURL,
			Channels: []Channel{{channel, "acme/shop"}}, Users: []string{asker, secondAsker}, Reaction: "+1",
			HourlyLimit: 10, DailyBudget: 50 * money.Dollar,
		},
		Store: openStore(t), Requests: w.intake, Runs: w.intake, GitHubURL: "https://git.example.com",
		Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true},
		Breaker:   run.Breaker{Backoff: time.Millisecond}, Gap: 10 * time.Millisecond,
		Log: slog.New(slog.NewTextHandler(signalling{log, w.logged}, nil)),
	}
	t.Cleanup(func() {
		w.stop()
		w.config.Transport.CloseIdleConnections()
		w.slack.Close()
		w.config.Store.Close()
		log.Close()
		if t.Failed() {
			t.Logf("Colony posted %q, and logged:\n%s", w.slack.Posted(), w.log())
		}
	})
	return w
}

func newWorld(t *testing.T) *world {
	w := newStoppedWorld(t)
	w.start()
	return w
}

// start stops any earlier bot.
func (w *world) start() {
	w.stop()
	ctx, cancel := context.WithCancel(w.Context())
	bot, stopped := New(w.config), make(chan struct{})
	go func() {
		defer close(stopped)
		bot.Run(ctx)
	}()
	w.stop = func() {
		cancel()
		<-stopped
	}
}

func (w *world) log() string { return string(must(os.ReadFile(w.logFile))) }

func (w *world) say(user, text string) slacksim.Message {
	return w.slack.Say(slacksim.Message{Channel: channel, User: user, Text: text})
}

func (w *world) await(what string, happened func() bool) {
	w.Helper()
	for watchdog := time.After(time.Minute); !happened(); {
		select {
		case <-w.slack.Heard:
		case <-w.logged:
		case <-watchdog:
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

// signalling is a log that says when it has been written to.
type signalling struct {
	io.Writer
	written chan struct{}
}

func (s signalling) Write(line []byte) (int, error) {
	defer wake(s.written)
	return s.Writer.Write(line)
}

func (w *world) awaitLog(text string) {
	w.Helper()
	w.await("the log to say "+text, func() bool { return strings.Contains(w.log(), text) })
}

// awaitReply waits until Colony's message about m says something.
func (w *world) awaitReply(m slacksim.Message, text string) (reply slacksim.Message) {
	w.Helper()
	w.await("a reply that says "+text, func() bool {
		for _, reply = range w.slack.Posted() {
			if reply.Blocks[0].ID == keyOf(m) && strings.Contains(reply.String(), text) {
				return true
			}
		}
		return false
	})
	return reply
}

// expectTotals first has one more request dealt with, behind all that went before. It does not count that one.
func (w *world) expectTotals(requests, replies int) {
	w.Helper()
	w.await("every event to be acknowledged", w.slack.Acknowledged)
	w.awaitReply(w.say(asker, colony), string(errEmpty))
	if got := w.intake.requests(); len(got) != requests {
		w.Errorf("intake was given %+v, want %d requests", got, requests)
	}
	if got := len(w.slack.Posted()) - 1; got != replies {
		w.Errorf("Colony posted %d messages, want %d", got, replies)
	}
}

func keyOf(m slacksim.Message) string { return store.SlackAsk{Channel: m.Channel, Message: m.TS}.Key() }
