package stories

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/dev/testenv"
)

// laptop is the maintainer's clone and home.
// No server runs in these stories, and internal/ui/cli has those that need no simulator.
type laptop struct {
	*world
	dir, home string
	env       []string
}

func newLaptop(t *testing.T, s setting) *laptop {
	t.Helper()
	colonyProgram(t)
	w := newStoppedWorld(t, s)
	l := &laptop{world: w, dir: t.TempDir(), home: t.TempDir()}
	l.env = []string{
		"HOME=" + l.home, "PATH=" + l.home + ":" + w.config.Path, "COLONY_DATA_DIR=" + w.config.DataDir,
		"COLONY_SANDBOX=" + string(w.config.Sandbox), "COLONY_TOOLCHAIN_ENV=" + noDownloads,
		"COLONY_GITHUB_URL=" + w.hub.URL, "ANTHROPIC_BASE_URL=" + w.model.URL, "ANTHROPIC_API_KEY=" + w.model.Key,
	}
	l.sh("git clone -q " + w.repo.GitDir + " . && git remote set-url origin " + w.repo.CloneURL +
		" && git config user.name Maintainer && git config user.email m@example.com")
	return l
}

// exits runs a program in the clone, and returns all that it printed.
func (l *laptop) exits(want int, args ...string) string {
	l.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = l.dir, l.env
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != want {
		l.Fatalf("%q ended with %v, want exit %d:\n%s", args, err, want, out)
	}
	return string(out)
}

func (l *laptop) sh(script string) string {
	l.Helper()
	return l.exits(0, "sh", "-c", script)
}

// types gives a colony command, and expects an exit code and some texts.
func (l *laptop) types(code int, command string, texts ...string) string {
	l.Helper()
	out := l.exits(code, "sh", "-c", "colony "+command)
	l.expectText("colony "+command, out, texts...)
	return out
}

// typesAndWaits gives a command whose agent hangs, and lets time pass until it has printed the first of some texts.
func (l *laptop) typesAndWaits(command string, texts ...string) {
	l.Helper()
	out, calls := &syncBuffer{}, len(l.callsOf(implement))
	cmd := exec.CommandContext(l.Context(), timelessProgram(l), strings.Fields(command)...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = l.dir, l.env, out, out
	l.check(cmd.Start())
	l.awaitCall(implement, calls+1)
	l.await(texts[0], func() bool {
		return strings.Contains(out.String(), texts[0]) || cmd.Process.Signal(syscall.SIGUSR1) != nil
	})
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	l.await("colony to end", func() bool { return len(ended) > 0 })
	if err := <-ended; err != nil {
		l.Errorf("colony %s ended with %v", command, err)
	}
	l.expectText("colony "+command, out.String(), texts...)
}

// install puts a script on PATH.
func (l *laptop) install(name, script string) {
	l.check(os.WriteFile(filepath.Join(l.home, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
}

func TestInATerminalAnIssueBecomesAPullRequestWhoseCIIsFixed(t *testing.T) {
	l := newLaptop(t, setting{settings: quick})
	l.enableCI(onBranches("test", ciScript))
	issue := l.openIssue()
	l.install("gh", "exit 1")
	l.types(1, "run --issue 1", "there is no GitHub token: set GH_TOKEN, or run `gh auth login`")

	token := l.hub.PersonalToken(maintainer)
	l.install("gh", `[ "$1 $2" = "auth token" ] && echo `+token)
	l.sh("git commit -q --allow-empty -m Private")
	l.types(1, "run --issue 1 --pr", "your main is not GitHub's", "push or pull first")
	l.sh("git reset -q --hard HEAD^")

	l.types(0, "queue add --issue 1 && colony queue status", "Greet by name") // no other command starts it
	must(l.repo.Commit("colony/1-greet-by-name", "Somebody else's try", githubsim.Files{"other.txt": "other\n"}))
	l.on(implement, edits(addTest+"; "+goodCode+"; env"))
	l.types(0, "run --issue 1 --pr", "Build: Greet by name", "and a pull request on acme/greeter", "/acme/greeter/pull/2")
	l.expectText("the task", l.callsOf(implement)[0].prompt, "should use the name that it is given")
	l.expectNoText("the agent's environment", l.callsOf(implement)[0].results[0], token, l.model.Key)
	l.expectNewCalls(implement, decide)
	pull := l.conversation(l.repo.PullRequests()[0])
	l.pullsSeen++
	l.expectText("the pull request", pull.now().Body, fmt.Sprint("Closes #", issue.Number), "passed")
	l.expectNoText("the pull request", pull.now().Body, "/colony ")
	l.expectText("the local branch", l.sh("git rev-parse colony/1-greet-by-name"), pull.now().HeadSHA)

	l.install("gh", "exit 1")
	l.env = append(l.env, "GH_TOKEN="+token)
	l.types(1, "ci-fix 2", "CI is still running: add --wait")
	go func() {
		for ticks := time.Tick(100 * time.Millisecond); t.Context().Err() == nil; <-ticks {
			_ = l.repo.RunCI() // it fails as the story ends
		}
	}()
	l.on(fix, edits("echo 1 >attempt.txt"), edits("echo Usage >README.md"))
	l.types(1, "ci-fix 2 --wait --max-retries 0", "Fix CI on acme/greeter#2: test",
		"CI is still red (test) after 1 attempt")
	l.expectText("the diagnosis", l.callsOf(diagnose)[0].prompt, "README.md is missing")
	l.types(0, "ci-fix --wait "+l.hub.URL+"/acme/greeter/pull/2/checks", "CI is green")
	l.expectNewCalls(diagnose, fix, decide, diagnose, fix, decide)
	l.expectText("the README", pull.file("README.md"), "Usage")
}

func TestASpecBatchStopsAtEachLimitAndCarriesOn(t *testing.T) {
	l := newLaptop(t, setting{settings: quick, files: githubsim.Files{"specs/name.md": "# Greet by name\n"}})
	l.install("systemd-inhibit", "cat")
	l.install("caffeinate", "cat")
	const batch = "run --specs specs "
	l.on(implement, hangs())
	l.typesAndWaits(batch+"--max-hours 0.2", "it reached --max-hours", "0 of 1 task done")
	// The request that was cut short is charged its estimate, so the next try is refused.
	l.typesAndWaits(batch+"--max-tokens 1 --idle-timeout 10m", "no sign of life for 10m", "name.md: half done (run 1",
		"it reached --max-tokens")
	l.on(implement, edits(addTest+"; "+goodCode))
	l.types(0, batch+"--max-budget 0.001", "name.md: half done (run 1", "it reached --max-budget")
	l.types(0, "run --resume 1 --budget 20", "$20.00 for a run", "The work is on the branch colony/specs")
}

func TestTheRealClaudeBuildsOnACheckout(t *testing.T) {
	l := newLaptop(t, setting{
		files:  githubsim.Files{".github/colony.yml": "personas: [{role: Engineer, reviewer: true}]\n" + useTestGate},
		config: withRealAgents(t),
	})
	l.on(review, runs("echo broken >greet.sh && cat greet.sh", approval))
	var result struct {
		Cost     int64 `json:"spent_towards_cap_microdollars"`
		Reported bool  `json:"cost_is_the_agents_own_report"`
	}
	l.check(json.Unmarshal([]byte(l.types(0, "run --json Greet by name", `"runner":"claude"`)), &result))
	if result.Cost == 0 || result.Reported {
		t.Errorf("the gateway did not count the cost: %+v", result)
	}
	l.expectText("the reviewer's own copy", l.callsOf(review)[0].results[0], "broken")
	l.expectText("the branch", l.sh("git show colony/greet-by-name:greet.sh"), "Hello, $1")
}

func TestALoginIsUsedAfterOneConfirmation(t *testing.T) {
	claude := must(filepath.EvalSymlinks(testenv.NodeModule(t, ".bin/claude")))
	l := newLaptop(t, setting{files: githubsim.Files{".github/colony.yml": quick + useTestGate}})
	// With a login, claude goes to its provider by itself. This keeps all that it tries on loopback.
	nowhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nowhere.Close)
	l.install("claude",
		"ANTHROPIC_BASE_URL="+l.model.URL+" HTTPS_PROXY="+nowhere.URL+" NO_PROXY=127.0.0.1 exec "+claude+` "$@"`)
	l.env = append(l.env, "ANTHROPIC_BASE_URL=", "ANTHROPIC_API_KEY=")
	l.sh(
		fmt.Sprintf(`mkdir ~/.claude && echo '{"claudeAiOauth": {"accessToken": %q, "expiresAt": %d, "scopes": `+
			`["user:inference"]}}' >~/.claude/.credentials.json`,
			l.model.Key, noon.UnixMilli()))

	l.types(1, "run --sandbox none Greet by name", "it can read and change all that you can",
		"run this in a terminal, or add --yes")
	l.expectCalls()
	l.types(0, "run --sandbox none --yes --until implement Greet by name", "by the agent's own report",
		"colony run --resume 1 --sandbox none")
	out := l.types(0, "run --resume 1 --sandbox none", "The work is on the branch", "by the agent's own report")
	l.expectNoText("the second sitting", out, "your own login", "cost $0.00")
	for _, r := range l.model.Requests() {
		if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") || r.Provider != modelsim.Anthropic {
			t.Errorf("a request did not use the login: %v", r.Header)
		}
	}
}

func TestInATerminalAPurgedCommitIsNotPushedBack(t *testing.T) {
	l := newLaptop(t, setting{settings: quick})
	l.env = append(l.env, "GH_TOKEN="+l.hub.PersonalToken(maintainer))
	clean := must(l.repo.Resolve("main"))
	l.sh("git commit -q --allow-empty -m Leak && git push -q " + l.repo.GitDir + " HEAD:main")
	l.meanwhile(func() { l.check(l.repo.ForcePush("main", clean)) })
	l.openIssue()
	l.types(1, "run --issue 1 --pr", "main was rewritten during the run")
	if branches := must(l.repo.Branches()); len(branches) != 1 {
		t.Errorf("GitHub has the branches %v", branches)
	}
}
