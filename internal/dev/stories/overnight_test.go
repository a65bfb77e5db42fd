package stories

import (
	"fmt"
	"html"
	"os"
	"regexp"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// newNight is a laptop whose owner is signed in to GitHub, and whose builders leave notes.
func newNight(t *testing.T, s setting) *laptop {
	l := newLaptop(t, s)
	l.install("systemd-inhibit", "cat")
	l.install("caffeinate", "cat")
	l.env = append(l.env, "GH_TOKEN="+l.hub.PersonalToken(maintainer))
	l.script(implement, func(c call) part {
		name := submatch(wantedFile, c.prompt)
		return runs(fmt.Sprintf(`found=$(ls | grep txt); echo $found >%s.txt`, name),
			answer{Status: "done", Title: "Write " + name, Summary: "It is written.", Notes: name + " is plain text."})
	})
	return l
}

// expectStack fails unless the pull requests have some titles, and each is into the one before.
func (l *laptop) expectStack(titles ...string) []githubsim.PullRequest {
	l.Helper()
	pulls, base := l.repo.PullRequests(), "main"
	if l.pullsSeen = len(pulls); len(pulls) != len(titles) {
		l.Fatalf("there are %d pull requests, want %q", len(pulls), titles)
	}
	for i, pull := range pulls {
		if pull.Title != titles[i] || pull.Base != base || pull.Draft {
			l.Errorf("#%d is %q into %s, want %q into %s", pull.Number, pull.Title, pull.Base, titles[i], base)
		}
		if base = pull.Head; i > 0 {
			l.expectText("the description", pull.Body, fmt.Sprintf("This builds on #%d", pulls[i-1].Number))
		}
	}
	return pulls
}

var (
	reportPath = regexp.MustCompile(`The report:\n  (.*)`)
	htmlMarkup = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)
)

// report is the words of the page that a command has written.
func (l *laptop) report(printed string) string {
	page := string(must(os.ReadFile(submatch(reportPath, printed))))
	return strings.Join(strings.Fields(html.UnescapeString(htmlMarkup.ReplaceAllString(page, " "))), " ")
}

func TestANightOfSpecsEndsInBranchesThatMergeInOrderAndAReport(t *testing.T) {
	spec := func(name, more string) string { return "# Write " + name + "\n\n" + makeFile(name) + more }
	l := newNight(t, setting{settings: quick + "changelog: true\nmax_fix_iterations: 0\n", files: githubsim.Files{
		"specs/1-cart.md":     spec("cart", ""),
		"specs/2-magic.md":    spec("magic", "- `test 1 = 2`\n"),
		"specs/3-show.md":     spec("show", "\nDepends on: 2-magic.md\n"),
		"specs/4-checkout.md": spec("checkout", "- `grep cart checkout.txt`\n\nDepends on: 1-cart.md\n"),
		"specs/5-help.md":     spec("help", "\nPriority: 5\n"),
	}})
	printed := l.types(1, "run --specs specs --pr", "3 of 5 tasks done", "merge them in this order: #1, #2, #3")

	pulls := l.expectStack("Write cart", "Write checkout", "Write help")
	for _, pull := range pulls {
		l.sh(fmt.Sprintf("git pull -q --no-rebase --no-ff --no-edit %s %s", l.repo.GitDir, pull.Head))
	}
	l.expectText("the changelog", l.sh("cat CHANGELOG.md"), "- Write help\n- Write checkout\n- Write cart\n")
	l.expectNoText("the files", l.sh("ls"), "magic", "show")
	l.expectText("the last builder's prompt", l.callsOf(implement)[3].prompt,
		"Write cart (built)\ncart is plain text.", "Write magic (stuck", "test 1 = 2: does not hold")
	l.expectNoText("the judge's prompt", l.callsOf(decide)[2].prompt, "cart is plain text.")

	page := l.report(printed)
	l.expectText("the report", page, "The specs in specs Built 3 of 5 Stuck 1 Still to do 1 Spent $0.",
		"merge them in this order: #1, #2, #3", pulls[1].HeadSHA[:7]+" Write checkout", pulls[1].URL,
		"stuck 2-magic.md Write magic Run 2", "test 1 = 2 : does not hold: exit 1", "Waiting behind it: 3-show.md.",
		"To give it more tries: colony run --resume 2", "held up 3-show.md It depends on 2-magic.md.")
	l.expectNoText("the report", page, "Pull requests merged", "$0.00")
}

func TestALoopOnACheckoutStacksPullRequestsWithTheirProposalsAndCanBeGivenMore(t *testing.T) {
	l := newNight(t, setting{settings: quick + "proposals_dir: docs/proposals\n"})
	l.on(choose, proposes("preface"), runs("ls", proposal("glossary")), proposes("index"), proposes("cover"))
	out := l.types(0, "auto --loop 3 --no-confirm --pr --max-budget 0.000001", "The loop reached its budget after 1 of 3",
		"colony auto --resume-loop --local --max-budget 1 --max-hours 8")
	l.expectText("the report", l.report(out), "It stopped because it reached its budget.")
	l.types(1, "auto --resume-loop", "give --max-budget a higher total")
	out = l.types(0, "auto --resume-loop --max-budget 20", "The loop finished after 3 of 3 rounds", "of $20.00")

	pulls := l.expectStack("Write preface", "Write glossary", "Write index")
	for i, name := range []string{"preface", "glossary", "index"} {
		record := "docs/proposals/write-" + name + "-proposal.md"
		l.expectText("the pull request's files", l.git("diff", "--name-only", pulls[i].Base, pulls[i].Head), record)
		l.expectText(record, l.git("show", pulls[i].Head+":"+record), "It matters most.", "There is a file for "+name)
	}
	l.expectText("what the second proposer saw", l.callsOf(choose)[1].results[0], "preface.txt")
	l.expectText("the report", l.report(out), "Built 3 of 3", "from colony/write-glossary")
	l.types(0, "ledger", "Colony's proposals")

	// What was turned down on GitHub is not built on.
	must(l.repo.ClosePullRequest(maintainer, pulls[2].Number))
	l.types(1, "auto --resume-loop", "give --loop a higher total")
	l.types(0, "auto --resume-loop --loop 4", "on a copy of colony/write-glossary")
	if l.pullsSeen++; l.repo.PullRequests()[3].Base != pulls[1].Head {
		t.Errorf("the fourth pull request is into %s", l.repo.PullRequests()[3].Base)
	}
}

func TestAQueueThatRanOutOfMoneyGoesOnAtItsNextStart(t *testing.T) {
	l := newNight(t, setting{settings: quick})
	l.fileIssue("a", "").Comment(maintainer, "Keep it short.")
	l.types(0, "queue add --issue 1 'Write b\n\n"+makeFile("b")+"'")
	l.types(0, "queue start --max-cost 0.000001")
	l.expectText("the task", l.callsOf(implement)[0].prompt, "Keep it short.")
	l.types(0, "queue start --pr --max-cost 0.000001", "Write a: half done", "Write b: not reached",
		"colony queue start --pr --max-cost 0.000001")
	l.types(0, "queue start --local --pr", "2 of 2 tasks done")
	l.expectStack("Write a", "Write b")
}
