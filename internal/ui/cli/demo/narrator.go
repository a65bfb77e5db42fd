package demo

import (
	_ "embed"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync/atomic"
	"text/template"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

//go:embed narration.tmpl
var narrationFile string

var narration = datafile.Templates(narrationFile, template.FuncMap{
	"count": words.Count,
	"trim":  strings.TrimSpace,
	"shown": func(body string) string {
		return strings.TrimSpace(blankLines.ReplaceAllString(markup.Visible(body), "\n\n"))
	},
	"last": func(notes []string) string { return notes[len(notes)-1] },
	"excerpt": func(output string) []string {
		return collect.First(strings.Split(strings.TrimSuffix(output, "\n"), "\n"), 4)
	},
})

var blankLines = regexp.MustCompile(`\n{3,}`)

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

func (n *narrator) tell(part string, data any) {
	fmt.Fprint(n.out, markup.VisibleCharacters(narration(part, data)))
}

type introduction struct {
	Runner      run.Runner
	Sandboxed   bool
	Repo, Title string
	Number      int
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
		n.tell(string(n.phase), r.Work)
	}
	switch r.State {
	case run.Waiting:
		n.waitingFor.Store(&r.Reason)
	case run.Running:
		n.enter(r)
	default:
	}
}

// conclude prints what is now on the simulated GitHub.
func (n *narrator) conclude(repo *githubsim.Repo, issue *githubsim.Issue) error {
	pulls := repo.PullRequests()
	if len(pulls) == 0 {
		n.tell("comments", issue.Comments())
		return errors.New("the run ended without a pull request")
	}
	n.tell("pull request", pulls[0])
	n.tell("check runs", repo.CheckRuns())
	diff, err := repo.Diff(pulls[0].Base, pulls[0].Head)
	n.tell("diff", diff)
	return err
}
