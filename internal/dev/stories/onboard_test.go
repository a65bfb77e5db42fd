package stories

import (
	"fmt"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// unready is the usual repository, whose tests Colony cannot find.
var unready = setting{settings: "# Ours.\nmerge: {auto: true}\ngates: {}\n"}

func drafts(settings string) part {
	return says(answer{Summary: "Its tests are in test.sh.", Text: settings})
}

func TestOnboardingOpensAPullRequestWithSettingsThatWereSeenToWork(t *testing.T) {
	w := newWorld(t, unready)
	w.enableCI(onBranches("test", "true"))
	w.expectText("the readiness page", w.checkNow()(), "/colony onboard")
	w.on(onboard, drafts("budget: {per_run: 900}"), drafts("gates: {test: sh tests.sh}"),
		drafts("gates: {test: test -f test.sh}"), drafts("gates:\n  test: sh test.sh # in TAP\n"))
	issue := w.openIssue()
	issue.say("/colony onboard")

	calls := w.callsOf(onboard)
	w.expectText("the first prompt", calls[0].prompt, "There are no gates.", "# Ours.")
	w.expectNoText("the first prompt", calls[0].prompt, "Greet by name")
	w.expectText("the correction", calls[1].message, "text may set only setup, gates")
	w.expectText("the last prompt", calls[3].prompt, "tests.sh", "judge nothing")
	issue.expectStatus("Colony opened #2", "merge it yourself")
	pull := w.repo.PullRequests()[0]
	w.pullsSeen++
	w.expectText("the pull request", pull.Body, "Its tests are in test.sh.", "| test | ✅ passed (tests: 1 passed")
	w.expectNoText("the pull request", pull.Body, "Closes")
	w.expectChanged(pull, ".github/colony.yml")
	w.expectText("the settings", w.git("show", pull.HeadSHA+":.github/colony.yml"), "# Ours.", "test: sh test.sh # in TAP")
	if pull.Draft || pull.Merged {
		t.Errorf("it should wait for a person, and is %+v", pull)
	}

	issue.say("/colony onboard")
	issue.expectComment("already has #2 open")
	must(w.repo.MergePullRequest(maintainer, pull.Number))
	w.settle()
	issue.say("/colony onboard")
	issue.expectComment("The repository is ready")
	w.expectCalls(onboard, onboard, onboard, onboard)
}

func TestAnAgentsSetupGetsNoCredentialsAndNoNewHost(t *testing.T) {
	needBubblewrap(t)
	host, visits := listener(t)
	s := unready
	s.settings += "max_fix_iterations: 0"
	s.repo.Private, s.config = true, func(c *Config) {
		c.AllowPrivate, c.Grants = []string{host}, []Grant{{To: "acme/*", Name: "NPM_TOKEN", Value: "granted-canary"}}
	}
	w := newWorld(t, s)
	setup := throughProxy(host) + "; echo token=${#NPM_TOKEN}; exit 1"
	w.on(onboard, drafts(fmt.Sprintf("setup: %q\n%s", setup, useTestGate)))
	issue := w.openIssue()
	issue.say("/colony onboard")
	issue.expectComment("None of the agent's settings worked", "token=0")
	if visits.Load() > 0 {
		t.Errorf("its setup reached a host that nobody has allowed, %d times", visits.Load())
	}
}

func TestInATerminalAnAgentRepairsTheSettings(t *testing.T) {
	l := newLaptop(t, setting{settings: "setup: ./gone\n", files: githubsim.Files{"prepare.sh": "touch .git/ready"}})
	l.on(onboard, drafts("setup: sh prepare.sh"))
	l.sh("echo '# Not committed.' >>.github/colony.yml")
	l.sh("echo n | colony init --agent; grep -x 'setup: ./gone' .github/colony.yml")
	l.types(0, "init --agent --quick", "Its tests are in test.sh.", "Wrote it")
	l.expectText("the settings", l.sh("cat .github/colony.yml"), "setup: sh prepare.sh", "# Not committed.", useTestGate)
	l.expectText("the prompt", l.callsOf(onboard)[0].prompt, "./gone: not found")
	l.types(0, "gates", "test")
}
