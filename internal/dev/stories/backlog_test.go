package stories

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func (w *world) fileIssue(name, more string) *thread {
	return w.watch(w.repo.OpenIssue(maintainer, "Write "+name, makeFile(name)+more))
}

// colonySays runs the real program to its end.
func (w *world) colonySays(args ...string) string {
	w.Helper()
	out, err := w.command(args...).Output()
	if err != nil {
		w.Fatalf("colony %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func TestBlockersAreHonouredAndOneClosedWithoutAMergeAsksAPerson(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.writeFiles()
	library := w.addRepo("library", setting{})
	abroad := library.OpenIssue(maintainer, "Release it", "")
	a := w.fileIssue("a", "\n## Depends On\n\n- #2\n")
	b := w.fileIssue("b", "\n## Depends On\n\n- #1\n")
	a.BlockBy(maintainer, abroad)

	a.say("/colony build")
	a.expectStatus("in its backlog", "It waits for #2, "+library.FullName()+"#1 to be merged.")
	b.say("/colony build")
	b.expectComment("That would make a cycle: #2 waits for #1 waits for #2.")
	a.Unblock(maintainer, abroad)
	w.settle()
	a.expectStatus("It waits for #2 to be merged.")

	b.Close(maintainer)
	w.settle()
	a.expectComment("It waits for #2, which ended without a merge.", "/colony retry")
	b.Reopen(maintainer)
	w.settle()
	a.expectLabels("colony/waiting")

	b.Edit(maintainer, "Write b", makeFile("b"))
	b.say("/colony build")
	must(w.repo.ClosePullRequest(maintainer, w.expectPull().Number))
	w.settle()
	a.expectComment("ended without a merge")
	w.expectCalls(implement, decide)
	a.say("/colony retry")
	w.expectPull("Closes #1")

	lost := w.fileIssue("c", "\nDepends on other/place#3\n")
	lost.say("/colony build")
	lost.expectComment("`other/place#3`, which Colony cannot follow")
	w.colonySays("queue", "add", "--repo="+w.repo.FullName(), fmt.Sprint("--issue=", lost.Number))
	w.settle()
	lost.expectComment("cannot follow")
	w.expectText("the queue", w.colonySays("queue", "status"), "failed", "cannot follow")
}

func TestTheQueueHoldsWorkUntilItIsStartedAndPacesItToItsReviewers(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "max_open_prs: 1"})
	w.writeFiles()
	repo := "--repo=" + w.repo.FullName()
	w.colonySays("queue", "add", repo, "Something \x1b[2Jregretted, @"+outsider)
	w.settle()
	w.expectText("the status", w.colonySays("queue", "status"), "#1  build  backlogged  Something [2Jregretted",
		"It waits for `colony queue start`.")
	w.expectNoText("the issue", w.repo.Issues()[0].Body(), "@"+outsider)
	w.expectText("clear", w.colonySays("queue", "clear"), "Withdrew 1 item.")

	urgent := w.fileIssue("b", "")
	urgent.Label(maintainer, "P0")
	w.colonySays("queue", "add", repo, "Write a\n\n"+makeFile("a"))
	w.colonySays("queue", "add", repo, fmt.Sprint("--issue=", urgent.Number))
	w.settle()
	w.expectCalls()

	start := w.command("queue", "start", "--json", "--max-cost=20")
	var printed syncBuffer
	start.Stdout = &printed
	if err := start.Start(); err != nil {
		t.Fatal(err)
	}
	urgent.awaitStatus("Colony opened")
	w.settle()
	w.issueTitled("Write a").expectStatus("It waits for reviewers", "for `colony queue`")
	w.mergeOpenPulls("Write b")
	w.expectPull("wrote this for colony queue")
	if err := start.Wait(); err != nil {
		t.Fatal(err)
	}
	report := readReport(t, printed.String())
	if report.Ended != "finished" || len(report.Runs) != 2 || report.Spent == 0 {
		t.Errorf("the report is %s", printed.String())
	}
}

type report struct {
	Ended    string
	Rounds   int
	Spent    int64 `json:"spent_microdollars"`
	Deadline time.Time
	Runs     []struct{ Flow, State string }
}

func readReport(t *testing.T, printed string) (r report) {
	t.Helper()
	if err := json.Unmarshal([]byte(printed), &r); err != nil {
		t.Fatalf("%v: %s", err, printed)
	}
	return r
}

func proposal(name string) answer {
	return answer{Summary: "It matters most.", Title: "Write " + name, Text: makeFile(name)}
}

func proposes(name string) part { return says(proposal(name)) }

func TestAScheduledProposalRepeatsNothingAndWaitsForApproval(t *testing.T) {
	w := newStoppedWorld(t, setting{
		settings: quick + `propose: {schedule: "@every 24h"}`,
		files:    githubsim.Files{".github/colony/direction.md": "\ufeffOnly the handbook.\r\n"},
		config:   func(c *Config) { c.ScheduleTick = 100 * time.Millisecond },
	})
	w.writeFiles()
	w.repo.OpenIssue(maintainer, "Write glossary", "").Reject(maintainer)
	w.on(choose, proposes("glossary"), proposes("preface"), says(answer{Summary: "Nothing is left."}))
	w.start()
	db := w.database()
	aDayPasses := func() {
		consulted := func() bool { return w.count(`SELECT coalesce(max(scheduled_ms), 0) FROM repository`) > 1 }
		w.await("the schedule to be read", consulted)
		must(db.Exec(`UPDATE repository SET scheduled_ms = 1`))
		w.await("the schedule to come round", consulted)
	}
	aDayPasses()
	w.await("a proposal", func() bool { return len(w.repo.Issues()) == 2 })
	proposal := w.issueTitled("Write preface")
	proposal.awaitStatus("Colony proposes this")
	aDayPasses()
	w.settle()
	proposal.expectComment("/colony approve")
	w.expectCalls(choose, choose)
	w.expectText("the prompt", w.callsOf(choose)[1].prompt, "Only the handbook.",
		"#1 (turned down) Write glossary", "that repeats #1")

	proposal.Comment(maintainer, "/colony approve")
	proposal.awaitStatus("Colony opened")
	w.expectPull("wrote this for maintainer", "test -f preface.txt")
}

func TestALoopStopsAtItsCountAndResumesAfterAKill(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick})
	w.writeFiles()
	w.on(choose, proposes("preface"), hangs(), proposes("glossary"))
	repo := "--repo=" + w.repo.FullName()
	first := w.launch(w.command("auto", repo, "--loop=2", "--no-confirm", "--max-hours=3"))
	w.awaitCall(choose, 2)
	if err := first.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = first.Wait() // it was killed
	var deadline int64
	if err := w.database().QueryRow(`SELECT deadline_ms FROM batch`).Scan(&deadline); err != nil {
		t.Fatal(err)
	}

	got := readReport(t, w.colonySays("auto", repo, "--resume-loop", "--json"))
	var spent int64
	if err := w.database().QueryRow(`SELECT sum(cost) FROM ledger`).Scan(&spent); err != nil {
		t.Fatal(err)
	}
	if got.Ended != "finished" || got.Rounds != 2 || got.Spent != spent || got.Deadline.UnixMilli() != deadline {
		t.Errorf("got %+v, want 2 rounds finished, with %d spent and the deadline %d", got, spent, deadline)
	}
	w.expectCalls(choose, implement, decide, choose, choose, implement, decide)
	w.expectPull("preface")
	w.expectPull("glossary")
	if out, err := w.command("auto", repo, "--resume-loop").Output(); err == nil {
		t.Errorf("a finished loop was resumed: %s", out)
	}
}

func TestALoopStopsAtItsBudgetAndAtItsDeadline(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(choose, proposes("preface"), proposes("glossary"))
	repo := "--repo=" + w.repo.FullName()

	w.expectText("the output", w.colonySays("auto", repo, "--loop=9", "--propose-only", "--max-budget=0.000001"),
		"The loop reached its budget after 1 of 9 rounds")
	// This round waits for an approval that never comes.
	loop, out := w.command("auto", repo, "--loop=9", "--max-hours=5"), &syncBuffer{}
	loop.Stdout = out
	w.check(loop.Start())
	t.Cleanup(func() { _, _ = loop.Process.Kill(), loop.Wait() }) // it has ended, unless the story has failed
	w.await("the second proposal", func() bool { return len(w.repo.Issues()) == 2 })
	must(w.database().Exec(`UPDATE batch SET deadline_ms = deadline_ms - $1`, (5 * time.Hour).Milliseconds()))
	w.await("the loop's end", func() bool {
		return strings.Contains(out.String(), "The loop reached its deadline after 1 of 9 rounds")
	})
	w.expectCalls(choose, choose)
	if n := len(w.repo.Issues()); n != 2 {
		t.Errorf("%d issues were filed, want one for each loop", n)
	}
}
