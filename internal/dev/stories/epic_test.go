package stories

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
)

// makeFile is a spec that is met once a file exists.
func makeFile(name string) string {
	return fmt.Sprintf("## Requirements\n\n- There is a file for %s.\n\n## Acceptance Criteria\n\n- `test -f %s.txt`\n",
		name, name)
}

func piece(name string, after ...int) subIssue {
	return subIssue{Title: "Write " + name, Body: makeFile(name), DependsOn: after}
}

var wantedFile = regexp.MustCompile("`test -f (\\w+)\\.txt`")

// writeFiles has each implementer meet its spec, noting which files it found.
func (w *world) writeFiles() {
	w.script(implement, func(c call) part {
		return edits(fmt.Sprintf(`found=$(ls | grep txt); echo $found >%s.txt`, submatch(wantedFile, c.prompt)))
	})
}

func (w *world) openEpic(pieces ...subIssue) *thread {
	w.writeFiles()
	w.on(split, says(answer{Status: "done", Summary: "One for each file:\n```\na.txt\n```", Issues: pieces}))
	return w.watch(w.repo.OpenIssue(maintainer, "Write the handbook", "It has a file for each subject."))
}

func (w *world) issueTitled(title string) *thread {
	w.Helper()
	for _, issue := range w.repo.Issues() {
		if issue.Title() == title {
			return w.watch(issue)
		}
	}
	w.Fatalf("there is no issue %q", title)
	return nil
}

// mergeOpenPulls merges as a person would, once it has seen that these and no others are open.
func (w *world) mergeOpenPulls(titles ...string) {
	w.Helper()
	fresh := w.repo.PullRequests()[w.pullsSeen:]
	w.pullsSeen += len(fresh)
	var got []string
	for _, pull := range fresh {
		got = append(got, pull.Title)
	}
	if slices.Sort(got); !slices.Equal(got, titles) {
		w.Fatalf("the new pull requests are %q, want %q; the first issue's status is:\n%s",
			got, titles, w.threads[0].status())
	}
	for _, pull := range fresh {
		must(w.repo.MergePullRequest(maintainer, pull.Number))
	}
	w.settle()
}

func TestAnEpicKeepsItsOrderOnAnEnterpriseServerThatCannotLinkIssues(t *testing.T) {
	w := newWorld(t, setting{settings: quick, site: conformance.EnterpriseServers(t)[0]})
	epic := w.openEpic(piece("a"), piece("b", 1))
	w.on(audit, runs("ls", answer{Status: "done", Summary: "Every subject is there."}))
	epic.say("/colony split")
	epic.expectComment("split is ready for approval")
	epic.say("/colony approve")
	a, b := w.issueTitled("Write a"), w.issueTitled("Write b")
	if subs, blockers := epic.SubIssues(), b.BlockedBy(); len(subs)+len(blockers) > 0 {
		t.Fatalf("this server has linked %v and %v", subs, blockers)
	}
	b.expectStatus(fmt.Sprintf("It waits for #%d to be merged.", a.Number))
	w.mergeOpenPulls("Write a")
	w.mergeOpenPulls("Write b")
	epic.expectComment("found this epic complete")
}

func TestAnEpicRunsInOrderThroughARestartAndItsAuditClosesIt(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	epic := w.openEpic(piece("a"), piece("b", 1), piece("c", 1), piece("d", 2, 3), piece("e", 4), piece("f"))
	w.on(audit,
		runs("ls", answer{Status: "done", Summary: "It has no index.", Issues: []subIssue{piece("index")}}),
		runs("ls", answer{Status: "done", Summary: "Every subject is there."}))

	epic.say("/colony split")
	w.expectCalls(split, checkPlan)
	epic.expectComment("split is ready for approval", "Part 4, after 2, 3", "test -f d.txt",
		"```\n\nOne budget of $105.00")
	if n := len(w.repo.Issues()); n != 1 {
		t.Fatalf("there are %d issues before approval", n)
	}

	w.hub.Inject(githubsim.Fault{Method: "POST", Path: "/issues$", Times: 1, Status: 502, AfterApplying: true})
	epic.say("/colony approve")
	b, c, d := w.issueTitled("Write b"), w.issueTitled("Write c"), w.issueTitled("Write d")
	subs, blockers := epic.SubIssues(), d.BlockedBy()
	if len(subs) != 6 || !slices.Equal(blockers, []int{b.Number, c.Number}) {
		t.Errorf("the sub-issues are %v, and d is blocked by %v", subs, blockers)
	}
	d.expectStatus(fmt.Sprintf("It waits for #%d, #%d to be merged.", b.Number, c.Number))
	d.expectLabels("colony/waiting")
	w.mergeOpenPulls("Write a", "Write f")
	epic.expectStatus("2 of 6 sub-issues merged", "```mermaid", "p2 --> p4",
		"Write b | pull request open", "Write d | waiting")

	w.stop()
	w.start()
	w.mergeOpenPulls("Write b", "Write c")
	w.mergeOpenPulls("Write d")
	w.mergeOpenPulls("Write e")
	epic.expectStatus("6 of 7 sub-issues merged", "Write index (follow-up)")
	w.mergeOpenPulls("Write index")

	epic.expectComment("found this epic complete", "Every subject is there.")
	w.expectText("the ledger", strings.Join(strings.Fields(w.colonySays("ledger", "--format=csv")), " "),
		"came from,Epics,Merged,6", "came from,Epics' follow-ups,Merged,1")
	w.expectText("what the last builder was told", w.callsOf(implement)[6].prompt, "Write e (built)")
	w.expectText("what d was built on", w.git("show", "main:d.txt"), "a.txt b.txt c.txt")
	w.expectText("what the second audit saw", w.callsOf(audit)[1].results[0], "e.txt", "index.txt")
	if epic.IsOpen() || len(w.repo.Issues()) != 8 || len(w.callsOf(implement)) != 7 {
		t.Errorf("open: %t, with %d issues and %d builds", epic.IsOpen(), len(w.repo.Issues()), len(w.callsOf(implement)))
	}
}

func TestAnEpicsBudgetPauseAndCancelReachItsChildren(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "auto_approve: true"})
	epic := w.openEpic(piece("a"), piece("b", 1))
	w.on(split, says(answer{Status: "done", Issues: []subIssue{piece("a", 2), piece("b")}}),
		says(answer{Status: "done", Issues: []subIssue{piece("a"), piece("b", 1)}}))
	w.on(implement, hangs())
	epic.Comment(maintainer, "/colony split")
	w.awaitCall(implement, 1)
	w.expectText("the second try", w.callsOf(split)[1].prompt, "may depend only on issues before it")
	a, b := w.issueTitled("Write a"), w.issueTitled("Write b")

	epic.say("/colony pause")
	a.expectStatus("Colony is paused", "of $45.00 for all of #1")
	b.expectStatus("Colony is paused")

	// What a's agent had begun is spent, and the epic has little more.
	var spent float64
	if err := w.database().QueryRow(`SELECT sum(cost) / 1e6 FROM ledger`).Scan(&spent); err != nil {
		t.Fatal(err)
	}
	w.writeFiles()
	epic.say(fmt.Sprintf("/colony budget %.6f\n/colony retry", spent+0.000001))
	a.expectComment("reached its budget", "on #1")
	a.say("/colony budget 50")
	a.expectComment("Set it on #1.")
	epic.say("/colony budget 50")
	w.expectPull()
	b.expectStatus("It waits for")

	epic.say("/colony cancel")
	b.expectStatus("Its epic was cancelled.")
	epic.say("/colony split")
	epic.expectComment("Its sub-issue #2 is still open.")
	must(w.repo.MergePullRequest(maintainer, w.repo.PullRequests()[0].Number))
	w.settle()
	if strings.Contains(b.status(), "opened") || !epic.IsOpen() {
		t.Errorf("the work went on:\n%s", b.status())
	}
}
