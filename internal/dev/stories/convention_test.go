package stories

import (
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const pullTemplate = `## Description

<!-- What does this change? -->

## Checklist

- [ ] Tests pass
- [ ] I have added tests
- [ ] I have updated the documentation
- [ ] Commits are signed off
- [ ] I have signed the CLA
`

func TestTheFirstPushKeepsTheConventions(t *testing.T) {
	w := newStoppedWorld(t, setting{
		settings: "commit: {signoff: true}\npr: {labels: [automated, needs review], draft: true}\nchangelog: true\n" +
			"format: sed -i 's/ *$//' *.sh; touch litter\n",
		files: githubsim.Files{
			".github/PULL_REQUEST_TEMPLATE.md": strings.ReplaceAll(pullTemplate, "\n", "\r\n"), "untidy.sh": "true  \n",
		},
	})
	for _, subject := range []string{
		"feat: greet", "fix(test): count from one", "docs: say how to run it", "chore: tidy up", "fix: quote the name",
	} {
		must(w.repo.Commit("main", subject, githubsim.Files{"NOTES": subject}))
	}
	w.enableCI(githubsim.Job{Name: "test", Script: "sh test.sh"})
	w.start()
	w.on(implement, edits(addTest+`; echo 'echo "Hello, $1"   ' >greet.sh`))
	w.build()

	pull := w.expectPull("## Description", "- [x] Tests pass", "- [x] I have added tests",
		"- [ ] I have updated the documentation",
		"- [x] Commits are signed off", "- [ ] I have signed the CLA", "Closes #1", "Colony ran these itself")
	w.expectText("the planner's prompt", w.callsOf(plan)[0].prompt, "fix: quote the name")
	w.expectCommits(pull, "feat: add the name to the greeting", "docs: record the change")
	if pull.Title != "feat: greet people by name" || !pull.Draft ||
		!slices.Equal(pull.Labels, []string{"automated", "needs review"}) ||
		!slices.Equal(pull.Assignees, []string{maintainer}) {
		t.Errorf("the title is %q, draft is %t, the labels are %q and the assignees %q",
			pull.Title, pull.Draft, pull.Labels, pull.Assignees)
	}
	for line := range strings.Lines(w.git("log", "--format=%an <%ae>|%(trailers:key=Signed-off-by,valueonly,separator=+)",
		"main.."+pull.HeadSHA)) {
		if author, signer, _ := strings.Cut(strings.TrimSpace(line), "|"); author != signer {
			t.Errorf("a commit by %s is signed off by %q", author, signer)
		}
	}
	// The formatter has touched what the agent changed, and nothing else.
	w.expectChanged(pull, "CHANGELOG.md", "greet.sh", "tests/name.sh")
	w.expectNoText("the diff", w.git("diff", "main", pull.HeadSHA, "--", "greet.sh", "tests"), " \n")

	conversation := w.conversation(pull)
	w.runCI()
	if conversation.now().Draft {
		t.Errorf("it is still a draft with CI green; the status is:\n%s", conversation.status())
	}
}

func TestEachReleaseBranchGetsOnePullRequestAndTheLastMergeClosesTheIssue(t *testing.T) {
	w := newStoppedWorld(t,
		setting{settings: straightToWork + "base: develop\ngates: {test: sh test.sh, newer: {run: ls tool.sh, dir: newer}}"})
	// Settings come from the default branch alone.
	must(w.repo.Commit("release/1.x", "Release",
		githubsim.Files{"VERSION": "1\n", ".github/colony.yml": "runner: nobody\n"}))
	must(w.repo.Commit("main", "Add what the release lacks", githubsim.Files{"newer/tool.sh": "true\n"}))
	w.check(w.repo.CreateBranch("develop"))
	w.start()
	issue := w.labelledIssue()
	issue.say("/colony build --base release/1.x")

	develop, release := w.expectPull("| newer | ✅ passed"), w.expectPull("has changed: newer.")
	if develop.Base != "develop" || release.Base != "release/1.x" {
		t.Errorf("the bases are %s and %s", develop.Base, release.Base)
	}
	w.expectChanged(release, "greet.sh", "tests/name.sh")
	w.callsSeen = len(w.callsOf())
	issue.say("/colony build --base release/1.x")
	issue.expectComment("#3", "still open")
	issue.say("/colony build --base develop")
	issue.expectComment("#2")
	issue.say("/colony build --base release/1x")
	issue.expectComment("There is no branch `release/1x`", "The nearest is `release/1.x`")
	issue.say("/colony cancel")
	w.expectNewCalls()

	for _, pull := range []githubsim.PullRequest{release, develop} {
		if !issue.IsOpen() {
			t.Fatalf("the issue was closed before #%d was merged", pull.Number)
		}
		must(w.repo.MergePullRequest(maintainer, pull.Number))
		w.settle()
	}
	if issue.IsOpen() {
		t.Error("the issue is still open")
	}
}
