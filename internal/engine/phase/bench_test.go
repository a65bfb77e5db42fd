package phase

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// bench runs one build's phases by hand, with real git and SQLite.
// Shell scripts are the agents, and a folder the target.
type bench struct {
	*testing.T
	job.Target // for what no test should reach

	phases     *Phases
	store      *store.Store
	dir, repo  string
	settings   string
	ci         map[string]ci.Checks // by commit
	deliveries []pr.Delivery
	run        run.Run
}

var issue = run.Ref{Repo: run.Repo{ID: 1, Owner: "acme", Name: "shop"}, Number: 7}

const settings = `
runner: command
command: [sh, -c, 'cat >> "$0/$COLONY_PHASE.prompt"; echo >> "$0/$COLONY_PHASE.calls";
  sh "$0/$COLONY_PHASE" > "$COLONY_RESULT"', %q]
gates: {test: "! grep broken greeting"}
phases: {plan: false, learn: false}
`

func newBench(t *testing.T) *bench {
	t.Parallel()
	dir := t.TempDir()
	b := &bench{T: t, dir: dir, repo: filepath.Join(dir, "repo"), settings: fmt.Sprintf(settings, dir)}
	b.sh(`git init -q -b main repo && cd repo && echo hello > greeting && git add . && git commit -qm Begin`)
	b.store = must(store.Open(t.Context(), filepath.Join(dir, "colony.db")))
	b.phases = &Phases{&job.Tools{
		Clock:    clockwork.NewFakeClock(),
		TargetOf: func(run.Request) job.Target { return b }, Store: b.store,
		Mirrors: &workspace.Mirrors{Dir: t.TempDir(), Scratch: t.TempDir()},
		Sandbox: must(sandbox.New(t.Context(),
			sandbox.Config{Kind: sandbox.None, Path: os.Getenv("PATH"), Dir: t.TempDir()})),
		Gateway: must(gateway.New(gateway.Config{}, store.Ledger{Store: b.store})),
		Folders: job.Folders{Scratch: t.TempDir(), Checkouts: t.TempDir(), Caches: t.TempDir()},
	}}
	t.Cleanup(func() {
		b.phases.Wait()
		_ = b.store.Close()
	})
	b.commit(store.Next{Moves: []run.Move{run.Start(run.BuildFlow, run.Request{Number: 7, Title: "Greet in French"})}})
	b.agent(run.ImplementPhase, "echo bonjour > greeting", `{"status":"done","summary":"It is French."}`)
	b.agent(run.ReviewPhase, "", `{"verdict":"approve","summary":"Fine."}`)
	b.agent(run.DecidePhase, "", `{"verdict":"go","summary":"Fine."}`)
	return b
}

func (b *bench) sh(script string) string {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), "sh", "-ec", script)
	cmd.Dir, cmd.Env = b.dir, []string{
		"PATH=" + os.Getenv("PATH"), "EMAIL=a@example.com", "GIT_AUTHOR_NAME=A", "GIT_COMMITTER_NAME=A",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// agent sets what a phase's agent does, and then answers.
func (b *bench) agent(phase run.Phase, script, answer string) {
	if err := os.WriteFile(filepath.Join(b.dir, string(phase)), []byte(script+"\necho '"+answer+"'"), 0o600); err != nil {
		b.Fatal(err)
	}
}

func (b *bench) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(b.dir, name)) // there is none before the first call
	return string(text)
}

func (b *bench) calls(phase run.Phase) int { return len(b.read(string(phase) + ".calls")) }

func (b *bench) commit(next store.Next) {
	b.Helper()
	if err := b.store.Transition(b.Context(), store.ByTerminal(issue),
		func(store.Current) store.Next { return next }); err != nil {
		b.Fatal(err)
	}
	b.run = *must(b.store.LatestRun(b.Context(), issue.Repo.ID, issue.Number))
}

func (b *bench) try() (Result, error) {
	return b.phases.Run(b.Context(), run.Change{Ref: issue}, b.run)
}

// until runs phases until the next is the one named, or the run stops.
func (b *bench) until(phase run.Phase) {
	b.Helper()
	for b.run.Phase != phase && b.run.State == run.Running {
		result, err := b.try()
		if err != nil {
			b.Fatalf("%s: %v", b.run.Phase, err)
		}
		b.commit(store.Next{Moves: []run.Move{b.run.Advance(result.Outcome)}, Artifacts: result.Artifacts})
	}
}

func (b *bench) expectStop(cause run.Cause, reason string) {
	b.Helper()
	if b.until(""); b.run.Cause != cause || !strings.Contains(b.run.Reason, reason) {
		b.Fatalf("it stopped with %s: %s\nwant %s: %s", b.run.Cause, b.run.Reason, cause, reason)
	}
}

func (b *bench) expectPrompt(phase run.Phase, parts ...string) {
	b.Helper()
	for _, part := range parts {
		if prompt := b.read(string(phase) + ".prompt"); !strings.Contains(prompt, part) {
			b.Errorf("the %s prompt lacks %q:\n%s", phase, part, prompt)
		}
	}
}

func (b *bench) job() *job.Job {
	j := must(b.phases.Begin(b.Context(), run.Change{Ref: issue}, b.run))
	b.Cleanup(j.End)
	return j
}

func (b *bench) Settings(context.Context, run.Repo) ([]config.File, error) {
	return []config.File{{Name: "colony.yml", Content: []byte(b.settings)}}, nil
}

func (b *bench) Remote(context.Context, run.Repo, workspace.Access) (workspace.Remote, error) {
	return workspace.Remote{URL: b.repo}, nil
}

func (b *bench) Deliver(_ context.Context, d pr.Delivery) (run.PullRequest, error) {
	b.deliveries = append(b.deliveries, d)
	return run.PullRequest{Number: 8, Branch: d.Branch, Head: d.Head.SHA}, nil
}

func (b *bench) CI(_ context.Context, _ run.Repo, sha string) (ci.Checks, error) {
	return b.ci[sha], nil
}

func (*bench) Discussion(_ context.Context, _ run.Change, r run.Run) (run.Reading, error) {
	return run.Reading{Comments: r.Request.Comments}, nil
}

func (*bench) Author(context.Context, run.Repo) (vcs.Author, error) {
	return vcs.Author{Name: "colony[bot]", Email: "bot@example.com"}, nil
}

func (*bench) DefaultBranch(context.Context, run.Repo) (string, error)               { return "main", nil }
func (*bench) IsOpen(context.Context, run.Repo, int) (bool, error)                   { return true, nil }
func (*bench) LackingPermissions(context.Context, run.Repo) ([]string, error)        { return nil, nil }
func (*bench) OpenPull(context.Context, run.Repo, string) (*run.PullRequest, error)  { return nil, nil }
func (*bench) Rules(context.Context, run.Repo, string) (r pr.Rules, _ error)         { return r, nil }
func (*bench) PushRules(context.Context, run.Repo, string) (r pr.PushRules, _ error) { return r, nil }

func (*bench) Address(context.Context, run.Repo) string { return "" }
