package demo

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

const maxExcerptLines = 4

// narrator prints the run's progress, one phase at a time.
type narrator struct {
	out        io.Writer
	phase      run.Phase // the one under way
	silent     atomic.Bool
	waitingFor atomic.Pointer[string]
}

// say drops control characters: a real agent's words must not drive the terminal.
func (n *narrator) say(format string, args ...any) {
	fmt.Fprintln(n.out, markup.VisibleCharacters(fmt.Sprintf(format, args...)))
}

func (n *narrator) detail(format string, args ...any) { n.say("             "+format, args...) }

func (n *narrator) introduce(runner run.Runner, kind sandbox.Kind, repo *githubsim.Repo, number int, title string) {
	n.say("This is the real Colony server. GitHub is simulated, on this machine.")
	if runner == "" {
		n.say("The agent is scripted: no model is called, and nothing is spent.")
	} else {
		n.say("The agent is %s with a real model, which costs money.", runner)
	}
	if kind == sandbox.None {
		n.say("Bubblewrap is not available, so the script and the gates run without a sandbox.")
	}
	n.say("\nA maintainer puts the label \"colony\" on %s#%d: %s\n", repo.FullName(), number, title)
	first := run.Start(run.BuildFlow, run.Request{}).Run
	n.enter(first)
}

func (n *narrator) enter(r run.Run) {
	n.phase = r.Phase
	n.say("  %-9s  %s", r.Phase, r.Reason)
}

func (n *narrator) observe(step worker.Step) {
	r := step.Move.Run
	if n.silent.Load() {
		return
	}
	if r.Streak == (run.Streak{}) {
		n.result(r)
	}
	switch r.State {
	case run.Waiting:
		n.waitingFor.Store(&r.Reason)
	case run.Running:
		n.enter(r)
	default:
	}
}

// result tells what the phase that has just ended found.
func (n *narrator) result(r run.Run) {
	switch w := r.Work; {
	case n.phase == run.PreparePhase:
		n.checks(w.Baseline.Checks())
	case n.phase == run.PlanPhase && w.Plan != nil:
		for _, q := range w.Plan.Questions {
			n.detail("%s asks: %s", q.AskedBy, q.Question)
		}
		n.detail("%s: %s", words.Count(len(w.Plan.Tasks), "task"), w.Plan.Title)
	case n.phase == run.ImplementPhase && len(w.Notes) > 0:
		n.detail("The agent says: %s", w.Notes[len(w.Notes)-1])
	case n.phase == run.VerifyPhase && w.Verification != nil:
		n.checks(w.Checks())
	case n.phase == run.ReviewPhase && w.CurrentRound() != nil:
		for _, v := range w.CurrentRound().Verdicts {
			n.detail("%s %s", v.Persona, v.Word())
		}
		for _, f := range w.CurrentRound().Findings {
			n.detail("  %s at %s: %s", f.Severity(), f.Place(), f.Message)
		}
	case n.phase == run.DecidePhase && w.Decision != nil:
		n.detail("%s: %s", w.Decision.Word(), w.Decision.Summary)
	}
}

func (n *narrator) checks(results []evidence.Check) {
	marks := map[evidence.CheckStatus]string{evidence.CheckPassed: "✓", evidence.CheckFailed: "✗"}
	for _, c := range results {
		n.detail("%s %s: %s", cmp.Or(marks[c.Status], "!"), c.Name, c.Summary)
		lines := slices.Collect(strings.Lines(c.Output))
		for _, line := range lines[:min(len(lines), maxExcerptLines)] {
			n.detail("    %s", strings.TrimSuffix(line, "\n"))
		}
	}
}

// conclude prints what is now on the simulated GitHub.
func (n *narrator) conclude(repo *githubsim.Repo, issue *githubsim.Issue) error {
	pulls := repo.PullRequests()
	if len(pulls) == 0 {
		for _, comment := range issue.Comments() {
			n.section("Colony's comment on the issue", comment.Body)
		}
		return errors.New("the run ended without a pull request")
	}
	pull := pulls[0]
	n.section(fmt.Sprintf("Pull request #%d: %s (%s → %s)", pull.Number, pull.Title, pull.Head, pull.Base), pull.Body)
	for _, review := range pull.Reviews {
		for _, comment := range review.Comments {
			n.section(fmt.Sprintf("Review comment on %s:%d", comment.Path, comment.Line), comment.Body)
		}
	}
	for _, check := range repo.CheckRuns() {
		n.section("Check run "+check.Name, check.Conclusion+": "+check.Title)
	}
	diff, err := repo.Diff(pull.Base, pull.Head)
	n.section("Diff", diff)
	return err
}

func (n *narrator) section(title, body string) {
	n.say("\n━━ %s\n\n%s", title, strings.TrimSpace(body))
}
