package slack

import (
	"strings"
	"testing"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

func TestOneMessageFollowsTheRunToItsPullRequest(t *testing.T) {
	w := newWorld(t)
	m := w.say(asker, colony+" Fix refunds")
	w.awaitReply(m, "filing")
	for _, step := range []struct {
		run  run.Run
		says string
	}{
		{run.Run{State: run.Running, Phase: run.PlanPhase},
			"working: plan\nFollow it on <https://git.example.com/acme/shop/issues/4|issue #4>."},
		{run.Run{State: run.Blocked, Cause: run.Question, Reason: "Round which way?"},
			"Round which way?\n*Next:* answer in this thread"},
		{run.Run{State: run.Blocked, Cause: run.Unapproved}, "comment `/colony approve`"},
		{run.Run{State: run.Blocked, Cause: run.RedGates}, "says what you can do"},
		{run.Run{State: run.Done, Cause: run.Opened,
			Work: run.Work{Delivery: run.Delivery{PullRequest: &run.PullRequest{Number: 5}}}},
			"<https://git.example.com/acme/shop/pull/5|pull request #5>"},
	} {
		w.intake.reach(step.run)
		w.awaitReply(m, step.says)
	}
	w.expectTotals(1, 1)
	if edits := w.slack.Calls("chat.update"); edits != 5 {
		t.Errorf("five changes took %d edits", edits)
	}
}

func TestARequestThatFailsSaysWhy(t *testing.T) {
	w := newWorld(t)
	w.intake.set(intakeState{trace: &store.Trace{}})
	m := w.say(asker, colony+" Fix refunds")
	w.awaitReply(m, "filing")
	w.intake.set(intakeState{trace: &store.Trace{Failure: "Issues are disabled."}})
	w.awaitReply(m, "Issues are disabled.\n*Next:* once that is fixed, ask again")
}

func TestAnAgentsWordsStayText(t *testing.T) {
	w := newWorld(t)
	token := "ghp" + "_" + strings.Repeat("a", 36)
	w.intake.reach(run.Run{
		State: run.Blocked, Cause: run.Question,
		Reason: "*Look* <!channel> @here <@U1> <https://evil.example|here> " + token + strings.Repeat("&", 5000),
	})
	quoted := w.awaitReply(w.say(asker, colony+" Fix refunds"), "*Look*").Blocks[1].Text
	if quoted.Type != "plain_text" {
		t.Errorf("the agent is quoted as %s", quoted.Type)
	}
	for _, live := range []string{"<", ">", "@here", "://", token} {
		if strings.Contains(quoted.Text, live) {
			t.Errorf("the quotation has %q: %s", live, quoted.Text)
		}
	}
}
