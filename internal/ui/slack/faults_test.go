package slack

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/slacksim"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

var errGitHubDown = &fault.Outage{Service: "GitHub", Err: errors.New("503")}

func TestAnEventThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	w := newStoppedWorld(t)
	w.config.Store.Close()
	w.start()
	w.say(asker, colony+" Fix refunds")
	w.awaitLog("taking an event from Slack")
	w.stop()
	if w.slack.Acknowledged() {
		t.Error("the event was acknowledged")
	}
}

func TestAPostWhoseAnswerWasLostIsFoundAndNotRepeated(t *testing.T) {
	w := newStoppedWorld(t)
	m := w.say(asker, colony+" Fix refunds")
	for range 3 { // others' replies push Colony's off the first page, and one bears its mark
		w.slack.Say(slacksim.Message{
			Channel: channel, Thread: m.TS, User: outsider, Blocks: []slacksim.Block{{Type: "section", ID: keyOf(m)}},
		})
	}
	w.slack.Fail("chat.postMessage", slacksim.AnswerLost)
	w.start()
	w.awaitReply(m, "filing")
	w.intake.reach(run.Run{State: run.Running, Phase: run.PlanPhase})
	w.awaitReply(m, "working: plan")
	w.expectTotals(1, 1)
}

func TestSlackBeingDownDelaysOnlyTheMessage(t *testing.T) {
	w := newStoppedWorld(t)
	w.slack.Fail("auth.test", slacksim.Down)
	w.slack.Fail("apps.connections.open", slacksim.Revoked)
	w.slack.Fail("users.info", slacksim.Down)
	w.slack.Fail("chat.postMessage", slices.Repeat([]slacksim.Fault{slacksim.Down, slacksim.Revoked}, run.MaxFailures)...)
	w.start()
	w.awaitReply(w.say(asker, colony+" Fix refunds"), "filing")
	w.expectTotals(1, 1)
}

func TestARateLimitHoldsEveryMessageAndNoRequest(t *testing.T) {
	w := newWorld(t)
	w.slack.Fail("chat.postMessage", slacksim.RateLimited)
	w.say(asker, colony+" One")
	w.say(asker, colony+" Two")
	w.awaitLog("chat.postMessage is rate-limited")
	if posts, requests := w.slack.Calls("chat.postMessage"), len(w.intake.requests()); posts != 1 || requests != 2 {
		t.Errorf("there were %d posts and %d requests", posts, requests)
	}
}

func TestARequestWaitsForGitHubThroughARestart(t *testing.T) {
	w := newWorld(t)
	w.intake.set(intakeState{findErr: errGitHubDown})
	m := w.say(asker, colony+" Fix refunds")
	w.awaitReply(m, delayed.headline)
	w.start()
	w.intake.set(intakeState{})
	w.awaitReply(m, "filing")
	w.expectTotals(1, 1)
}

func TestAnAcceptedRequestIsNotJudgedAgain(t *testing.T) {
	w := newStoppedWorld(t)
	w.config.HourlyLimit = 1
	w.intake.set(intakeState{fileErr: errGitHubDown})
	w.start()
	m := w.say(asker, colony+" Fix refunds")
	w.awaitReply(m, delayed.headline)
	w.start()
	w.intake.set(intakeState{spent: w.config.DailyBudget})
	w.awaitReply(m, "filing")
	w.expectTotals(1, 1)
}

func TestARequestThatCannotBeFiledIsAnswered(t *testing.T) {
	w := newWorld(t)
	w.intake.set(intakeState{findErr: fault.Refusal("The App is not installed on acme/shop.")})
	w.awaitReply(w.say(asker, colony+" One"), "The App is not installed on acme/shop.")
	w.intake.set(intakeState{findErr: errors.New("broken")})
	w.awaitReply(w.say(asker, colony+" Two"), "tried several times")
	w.intake.set(intakeState{})
	w.expectTotals(0, 2)
}

func TestADeletedReplyIsGivenUp(t *testing.T) {
	w := newWorld(t)
	w.slack.Delete(w.awaitReply(w.say(asker, colony+" Fix refunds"), "filing"))
	w.intake.reach(run.Run{State: run.Running, Phase: run.PlanPhase})
	w.awaitLog("giving up on a Slack thread")
	if edits := w.slack.Calls("chat.update"); edits != run.MaxFailures {
		t.Errorf("the edit was tried %d times", edits)
	}
}

func TestTheSocketAsksForTheOperatorsProxy(t *testing.T) {
	w := newStoppedWorld(t)
	var asked atomic.Bool
	w.config.Transport.Proxy = func(r *http.Request) (*url.URL, error) {
		if r.URL.Path == "/link" {
			asked.Store(true)
		}
		return nil, nil
	}
	w.start()
	w.awaitLog("connected to Slack")
	if !asked.Load() {
		t.Error("the socket went direct without asking")
	}
}

// buggyIntake panics on its first call.
type buggyIntake struct {
	Requests
	once *sync.Once
}

func (d buggyIntake) Find(ctx context.Context, name string) (run.Repo, error) {
	d.once.Do(func() { panic("no such row") })
	return d.Requests.Find(ctx, name)
}

func TestAPanicLosesNoRequestAndDoublesNone(t *testing.T) {
	w := newStoppedWorld(t)
	w.config.Requests = buggyIntake{w.intake, &sync.Once{}}
	w.start()
	w.awaitReply(w.say(asker, colony+" Fix refunds"), "filing")
	w.expectTotals(1, 1)
}
