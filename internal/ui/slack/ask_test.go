package slack

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/dev/sim/slacksim"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

func TestAMentionIsFiledOnceHoweverOftenItIsHeard(t *testing.T) {
	w := newWorld(t)
	w.slack.Name(asker, "maintainer")
	w.slack.Name(otherChannel, "billing")
	m := w.say(asker, colony+" Fix refunds\n<@U1> and <@U9> saw it in <#C2|>.")
	if reply := w.awaitReply(m, "filing"); reply.Thread != m.TS {
		t.Errorf("the reply is in thread %q", reply.Thread)
	}
	w.slack.Retry()
	w.slack.React(m, asker, "+1")
	w.slack.Disconnect()
	w.slack.React(m, secondAsker, "+1")
	w.await("the reconnection", w.slack.Acknowledged)
	w.start()
	w.slack.Retry()

	w.expectTotals(1, 1)
	want := []backlog.ExternalRequest{{
		Key: keyOf(m), Title: "Fix refunds", Body: "Fix refunds\nmaintainer and U9 saw it in #billing.",
		Via: "maintainer (U1) on Slack", Source: run.FromSlack, Batch: todaysBatch,
	}}
	if diff := cmp.Diff(want, w.intake.requests()); diff != "" {
		t.Error(diff)
	}
}

func TestOnlyAListedPersonInAListedChannelStartsAnything(t *testing.T) {
	w := newWorld(t)
	for range 5 {
		w.say(outsider, colony+" Do my work")
	}
	w.slack.Say(slacksim.Message{Channel: otherChannel, User: asker, Text: colony + " Elsewhere"})
	w.slack.Say(slacksim.Message{Channel: channel, User: asker, BotID: "B1", Text: colony + " From a workflow"})
	m := w.say(asker, "Just talking")
	w.slack.React(m, outsider, "+1")
	w.slack.React(m, asker, "eyes")
	w.slack.Edit(m, colony+" Edited in")

	w.expectTotals(0, 0)
	if lines := strings.Count(w.log(), "user="+outsider); lines != 1 {
		t.Errorf("the outsider has %d lines in the log", lines)
	}
}

func TestAReactionFilesTheTextThatWasSeen(t *testing.T) {
	w := newStoppedWorld(t)
	parent := w.say(outsider, "Refunds look odd")
	m := w.slack.Say(slacksim.Message{Channel: channel, Thread: parent.TS, User: outsider, Text: "Round down"})
	w.slack.React(m, asker, "+1::skin-tone-3")
	w.slack.Edit(m, "Round up") // within the same second, which is all that Slack records
	w.start()
	if reply := w.awaitReply(m, string(errEdited)); reply.Thread != parent.TS {
		t.Errorf("the reply is in thread %q", reply.Thread)
	}

	w.slack.Pass(time.Minute)
	w.slack.Retry()
	w.slack.React(m, secondAsker, "+1")
	w.awaitReply(m, "filing")
	w.expectTotals(1, 1)
	if request := w.intake.requests()[0]; !strings.HasPrefix(request.Body, "Round up\n") || request.Via != "U2 on Slack" {
		t.Errorf("the request is %+v", request)
	}
}

func TestTheThreadIsTheRequest(t *testing.T) {
	w := newStoppedWorld(t)
	w.slack.Name(outsider, "reporter")
	report := w.say(outsider, "Refunds are rounded down\nIt loses a cent on each.")
	reply := func(to slacksim.Message, user, app, text string) slacksim.Message {
		return w.slack.Say(slacksim.Message{Channel: channel, Thread: to.TS, User: user, BotID: app, Text: text})
	}
	reply(report, outsider, "B1", "Hidden behind blocks")
	reply(report, secondAsker, "", "Only in euros")
	ask := reply(report, asker, "", colony+" please fix this.")
	reply(report, outsider, "", "Slipped in afterwards")

	alert := w.slack.Say(slacksim.Message{Channel: channel, User: outsider, BotID: "B1"})
	underAlert := reply(alert, asker, "", colony+" fix this")
	edited := w.say(outsider, "Harmless")
	underEdited := reply(edited, asker, "", colony+" fix this")
	w.slack.Edit(edited, "Something else")
	w.start()
	w.awaitReply(ask, "filing")
	w.awaitReply(underAlert, string(errNoThread))
	w.awaitReply(underEdited, string(errThreadEdited))

	w.expectTotals(1, 3)
	const want = "please fix this: Refunds are rounded down\n" +
		"please fix this.\n\n## What was said before, in the Slack thread\n\n" +
		"reporter (U9) wrote:\n\n```\nRefunds are rounded down\nIt loses a cent on each.\n```\n\n" +
		"U2 wrote:\n\n```\nOnly in euros\n```\n\n" +
		"Left out, as an app's, a file or too long: 1 message."
	request := w.intake.requests()[0]
	if diff := cmp.Diff(want, request.Title+"\n"+request.Body); diff != "" {
		t.Error(diff)
	}
}

func TestALongThreadKeepsItsFirstMessageAndItsLatest(t *testing.T) {
	w := newStoppedWorld(t)
	first := w.say(outsider, "The report")
	for i := range 12 {
		text := fmt.Sprint("Log ", i, ":", strings.Repeat(" line", 1000))
		w.slack.Say(slacksim.Message{Channel: channel, Thread: first.TS, User: outsider, Text: text})
	}
	ask := w.slack.Say(slacksim.Message{Channel: channel, Thread: first.TS, User: asker, Text: colony})
	w.start()
	w.awaitReply(ask, "filing")
	w.expectTotals(1, 1)
	got := w.intake.requests()[0]
	if got.Title != "The report" || len(got.Body) > maxThread || !strings.Contains(got.Body, "Log 11:") ||
		strings.Contains(got.Body, "Log 0:") {
		t.Errorf("the request is %q, of %d bytes", got.Title, len(got.Body))
	}
}

func TestAReactionToAnAppsMessageOrADeletedOneFilesNothing(t *testing.T) {
	w := newStoppedWorld(t)
	alert := w.slack.Say(slacksim.Message{Channel: channel, User: outsider, BotID: "B1", Text: "Hidden behind blocks"})
	gone := w.say(outsider, "Never mind")
	w.slack.React(gone, asker, "+1")
	w.slack.React(alert, asker, "+1")
	w.slack.Delete(gone)
	w.start()
	w.awaitReply(alert, string(errByApp))
	w.awaitLog(string(errGone))
	w.expectTotals(0, 1)
}

func TestTheLimitsOutlastARestart(t *testing.T) {
	w := newStoppedWorld(t)
	w.config.HourlyLimit = 2
	w.intake.set(intakeState{spent: w.config.DailyBudget})
	w.start()
	w.awaitReply(w.say(asker, colony+" Too dear"), "have spent their $50.00")

	w.intake.set(intakeState{})
	w.awaitReply(w.say(asker, colony+" One"), "filing")
	w.awaitReply(w.say(secondAsker, colony+" Two"), "filing")
	w.start()
	w.awaitReply(w.say(asker, colony+" Three"), "2 requests an hour")
	w.expectTotals(2, 4)
}

func TestADryRunOnlyLogsAndLeavesNothingForLater(t *testing.T) {
	w := newStoppedWorld(t)
	w.config.DryRun = true
	w.start()
	w.slack.React(w.say(outsider, "Fix refunds"), asker, "+1")
	w.awaitLog(`repository=acme/shop title="Fix refunds"`)
	w.say(asker, colony)
	w.awaitLog("would not file")
	w.await("the acknowledgements", w.slack.Acknowledged)

	w.config.DryRun = false
	w.start()
	w.expectTotals(0, 0)
}
