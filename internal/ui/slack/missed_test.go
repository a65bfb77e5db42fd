package slack

import (
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/slacksim"
)

func TestRequestsFromWhileColonyWasDownAreFiled(t *testing.T) {
	w := newStoppedWorld(t)
	w.slack.Pass(-time.Hour)
	old := w.say(asker, colony+" From before Colony ever ran")
	w.slack.GiveUp()
	w.slack.Pass(time.Hour)
	if err := New(w.config).catchUp(t.Context()); err != nil { // as on its first connection
		t.Fatal(err)
	}

	mention, reacted := w.say(asker, colony+" Fix refunds"), w.say(outsider, "Receipts lack VAT")
	inThread := w.slack.Say(slacksim.Message{
		Channel: channel, Thread: old.TS, User: secondAsker, Text: colony + " Fix totals",
	})
	w.slack.React(reacted, asker, "+1")
	w.say(outsider, colony+" Add a miner")
	w.say(asker, "Lunch?")
	w.slack.GiveUp()
	w.slack.Fail("conversations.history", slacksim.Down)
	w.start()
	for _, m := range []slacksim.Message{mention, reacted, inThread} {
		w.awaitReply(m, "filing")
	}
	w.expectTotals(3, 3)
}
