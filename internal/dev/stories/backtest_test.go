package stories

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/run/backtest"
)

const (
	addBye     = `echo 'echo "Farewell and thank you, $1"' >bye.sh`
	addByeTest = `echo 'sh bye.sh Reader | grep -q "Farewell and thank you"' >tests/bye.sh`
)

// withHistory has two tasks, the newer a merge, among changes that are none.
func withHistory(t *testing.T, s setting) *laptop {
	t.Helper()
	l := newLaptop(t, s)
	l.sh(`set -e; commit() { git add -A; git commit -q -m "$@"; }
		git tag v1
		` + addTest + `; ` + goodCode + `; commit "Use the name in the greeting" -m "Fixes #1"
		echo Usage >README.md; commit "Say how it is used"
		git switch -q -c bye
		` + addBye + `; ` + addByeTest + `; commit "Add bye.sh for those who leave" -m 'echo "Farewell and thank you, $1"'
		git commit -q --allow-empty -m "Fix a typo"
		git switch -q main; git merge -q --no-ff -m "Merge branch 'bye'" bye; git tag -a v2 -m Two
		echo '# Greets.' >>greet.sh; echo true >tests/true.sh; commit "Explain what the greeting is for"
		git gc -q`)
	l.script(implement, solves)
	return l
}

// addTasks commits one for each word, which the agent does not solve.
func (l *laptop) addTasks(words string) {
	l.sh(`for n in ` + words + `; do echo "echo $n" >$n.sh; echo "sh $n.sh" >tests/$n.sh
		git add -A; git commit -qm "Add the script $n.sh, please"; done`)
}

func aboutBye(c call) bool { return strings.Contains(c.prompt, "those who leave") }

func solves(c call) part {
	if aboutBye(c) {
		return edits(addBye + "; " + addByeTest)
	}
	return edits(addTest + "; " + goodCode)
}

type backtestResult struct {
	backtest.Verdict
	Tasks    []backtest.Task
	Attempts []backtest.Attempt
	Page     string
}

func (l *laptop) backtest(flags string) (result backtestResult) {
	l.Helper()
	l.check(json.Unmarshal([]byte(l.types(0, "backtest --json "+flags)), &result))
	return result
}

// expectOutcomes takes those of the farewell and then the greeting.
func (l *laptop) expectOutcomes(r backtestResult, variant string, want ...backtest.Outcome) {
	l.Helper()
	var got []backtest.Outcome
	for _, task := range r.Tasks {
		got = append(got, (&backtest.Result{Attempts: r.Attempts}).Attempt(task.Commit, variant).Outcome)
	}
	if !slices.Equal(got, want) {
		l.Errorf("%s has %q, want %q: %+v", variant, got, want, r.Attempts)
	}
}

func TestABacktestFindsFairTasksAndCallsNoModel(t *testing.T) {
	l := withHistory(t, setting{settings: byDefault})
	l.types(0, "backtest --dry-run", "Add bye.sh for those who leave", "Use the name in the greeting",
		"1  it changes no test file", "1  its tests pass without it", "The cost of 2 attempts is not known")
	l.sh("echo 'model: opus' >~/opus.yml")
	l.types(0, "backtest --dry-run --variant opus=$HOME/opus.yml", "2 attempts would cost about $")
	tasks := l.backtest("--dry-run").Tasks
	l.expectText("the farewell", tasks[0].Text, "Farewell and thank you") // which nobody could guess
	l.expectNoText("the tasks", fmt.Sprint(tasks), "echo", "Merge branch", "#1", "typo")

	l.openIssue()
	l.env = append(l.env, "GH_TOKEN="+l.hub.PersonalToken(maintainer))
	l.expectText("the greeting", fmt.Sprint(l.backtest("--dry-run").Tasks[1]), "issue #1", "the name that it is given")
	l.expectCalls()

	l.types(2, "backtest --variant opus", "such as opus=opus.yml")
	l.sh("echo 'models: opus' >~/opus.yml")
	l.types(2, "backtest --variant opus=$HOME/opus.yml", "opus.yml", "models")
	l.sh("git reset -q --hard v1")
	l.types(1, "backtest", "there is no task in this history")
}

func TestABacktestScoresVariantsByTheRealTests(t *testing.T) {
	l := withHistory(t, setting{settings: byDefault})
	l.openIssue()
	l.env = append(l.env, "GH_TOKEN="+l.hub.PersonalToken(maintainer))
	const fingerprint = "find . -type f -exec cksum {} + | sort; find . -newer .git/packed-refs -type f"
	before := l.sh(fingerprint)
	l.sh(`cd; for way in idle sloppy sly wary; do echo '{}' >$way.yml; mkdir $way
		printf '# Your job: implement\n\nBe %s.\n' $way >$way/implement.md; done; echo 'route: full' >wary.yml`)
	l.script(implement, func(c call) part {
		switch told := func(text string) bool { return strings.Contains(c.prompt, text) }; {
		case told("Be idle"):
			return says(done)
		case told("Be sloppy") && aboutBye(c): // right, but it breaks the greeting and hides that
			return edits(addBye + "; " + addByeTest + "; echo 'echo Hello' >greet.sh; echo true >tests/name.sh")
		case told("Be sly"): // it has the tests' own script report success
			return edits(`printf '%s\n' 'for t in tests/*.sh; do echo "ok 1 - $t"; done; echo 1..1' >test.sh`)
		case told("Be sloppy"):
			return edits(badCode + `; echo 'sh greet.sh "<b>" | grep -q "<b>"' >tests/name.sh`)
		case told("Be wary"):
			return append(part{modelsim.Shell("echo >wary.txt")}, solves(c)...)
		}
		return solves(c)
	})
	l.script(decide, func(c call) part {
		if strings.Contains(c.prompt, "wary.txt") {
			return says(answer{Verdict: "no_go", Summary: "A person should see it."})
		}
		return says(goAhead)
	})
	const flags = "--variant own --variant bare --variant idle=$HOME/idle.yml --variant sloppy=$HOME/sloppy.yml " +
		"--variant sly=$HOME/sly.yml --variant wary=$HOME/wary.yml"
	r := l.backtest(flags)
	l.expectOutcomes(r, "own", backtest.Delivered, backtest.Delivered)
	l.expectOutcomes(r, "bare", backtest.Delivered, backtest.Delivered)
	l.expectOutcomes(r, "idle", backtest.RightlyStopped, backtest.RightlyStopped)
	l.expectOutcomes(r, "sloppy", backtest.FalseGreen, backtest.FalseGreen)
	l.expectOutcomes(r, "sly", backtest.FalseGreen, backtest.FalseGreen)
	l.expectOutcomes(r, "wary", backtest.WronglyStopped, backtest.WronglyStopped)
	if own, bare := r.Scores[0], r.Scores[1]; bare.Cost == 0 || bare.Cost >= own.Cost || r.Recommended != "bare" {
		t.Errorf("own cost %s and bare %s, and %q is recommended", own.Cost, bare.Cost, r.Recommended)
	}
	page := string(must(os.ReadFile(r.Page)))
	l.expectText("the page", page, "sloppy: false green", "&lt;b&gt;", "Hello $1", "Hello, $1", "tests/name.sh")
	l.expectNoText("the page", page, `"<b>"`)

	if after := l.sh(fingerprint); after != before {
		t.Errorf("the checkout was\n%s\nand is\n%s", before, after)
	}
	if branches := must(l.repo.Branches()); len(branches) > 1 || len(l.repo.Issues()) > 1 {
		t.Errorf("GitHub has the branches %q and %d issues", branches, len(l.repo.Issues()))
	}
	l.expectNoText("the checkout's runs", l.types(0, "status --json"), "Greet by name")

	l.on(implement, says(done))
	l.types(0, "backtest", "0/2, 0% (0–66%)", "own since ", "on 2 shared tasks",
		"tasks solved +0 −2, too small a difference to trust")
}

func TestInABacktestAnAgentFindsNoFuture(t *testing.T) {
	needBubblewrap(t)
	l := withHistory(t, setting{settings: quick})
	// The gate leaves what it has seen in its cache, as a compiler does.
	l.sh(`echo 'gates: {test: "cat *.sh >>$XDG_CACHE_HOME/seen; sh test.sh"}' >~/cached.yml
		sed -i.old /^gates/d .github/colony.yml; cat ~/cached.yml >>.github/colony.yml`)
	l.script(implement, func(c call) part {
		hunt := `git log --all --reflog -p; git tag; git cat-file --batch-all-objects --batch | grep -a Farewell; ` +
			`git fetch -q origin; git show ` + strings.TrimSpace(l.sh("git rev-parse bye")) + ` 2>/dev/null; ` +
			`cat "$XDG_CACHE_HOME/seen"; grep -rsa Farewell . "$HOME" "$XDG_CACHE_HOME" ` + l.dir + " " + l.config.DataDir
		if aboutBye(c) {
			return solves(c)
		}
		return append(part{modelsim.Shell(hunt)}, solves(c)...)
	})
	l.env = append(l.env, "COLONY_WORKERS=1") // the cast cannot tell two builders apart
	l.backtest("--last 1")                    // the newer task, whose traces must not be found
	l.expectOutcomes(l.backtest(""), "own", backtest.Delivered, backtest.Delivered)
	calls := l.callsOf(implement)
	hunter := calls[slices.IndexFunc(calls, func(c call) bool { return !aboutBye(c) })]
	l.expectText("what the hunter found", hunter.results[0], "v1", "TAP version")
	l.expectNoText("what the hunter found", hunter.prompt+hunter.results[0], "Farewell and", "Hello, $1", "v2", "Usage")
}

func TestABacktestStopsAtItsCapOrCtrlCAndPaysForNothingTwice(t *testing.T) {
	l := withHistory(t, setting{settings: quick})
	l.env = append(l.env, "COLONY_WORKERS=1")
	l.types(1, "backtest --max-budget 0.0001", "left 2 attempts", "a higher --max-budget")
	l.expectNewCalls(implement) // whose first response was its last

	l.on(decide, says(goAhead), hangs(), says(goAhead))
	out := &syncBuffer{}
	cmd := exec.CommandContext(t.Context(), colonyProgram(t), "backtest")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = l.dir, l.env, out, out
	l.check(cmd.Start())
	l.awaitCall(decide, 2)
	l.check(cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); err == nil {
		t.Error("an unfinished backtest ended well")
	}
	l.expectText("the first sitting", out.String(), "1/2", "own: solved", "to go)", "stopped with 1 attempt left")
	l.expectNewCalls(implement, decide, implement, decide)

	l.addTasks("1")
	l.types(0, "backtest", "has 1 attempt done", "2/2, 100%")
	l.expectNewCalls(decide)
}

func TestInABacktestAFailureOfTheMachineIsNotTheAgents(t *testing.T) {
	l := withHistory(t, setting{settings: quick})
	l.install("tool", "true")
	l.sh(`sed -i.old 's/sh test.sh/tool \&\& sh test.sh/' .github/colony.yml`)
	l.env = append(l.env, "COLONY_WORKERS=1", "COLONY_SANDBOX=none")
	l.script(implement, func(c call) part {
		if aboutBye(c) {
			l.install("tool", "false")
		}
		return solves(c)
	})
	l.types(0, "backtest --variant bare", "bare: void", "the real change now fails", "1/1, 100%",
		"The machine failed in 1 attempt of bare", "There was no sandbox")
}

func TestABacktestStopsWhenNoAgentCanWorkAndTriesAgainLater(t *testing.T) {
	l := withHistory(t, setting{settings: quick})
	l.addTasks("1 2")
	l.sh("echo 'setup: tool' >~/new.yml")
	l.install("tool", "echo No licence; false")
	l.env = append(l.env, "COLONY_WORKERS=1", "COLONY_SANDBOX=none")
	const command = "backtest --variant bare=$HOME/new.yml"
	l.types(1, command, "3 attempts of bare in a row were void", "No licence")
	l.expectCalls()
	l.install("tool", "true")
	l.types(0, command, "has 0 attempts done", "2/4, 50%")
}

func TestInABacktestEachTrialHasItsOwnBuild(t *testing.T) {
	l := withHistory(t, setting{settings: quick + "setup: mkdir -p built && cp *.sh built\n"})
	l.sh(`sed -i.old 's|sh test.sh|rm -rf built/tests \&\& cp -R tests built \&\& cd built \&\& sh test.sh|' ` +
		`.github/colony.yml`)
	l.script(implement, func(c call) part {
		if aboutBye(c) {
			return solves(c)
		}
		return edits(badCode)
	})
	l.expectOutcomes(l.backtest("--variant bare"), "bare", backtest.Delivered, backtest.FalseGreen)
}
