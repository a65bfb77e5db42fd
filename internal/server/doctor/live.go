package doctor

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// Live tries the real GitHub and the real models in a scratch repository, with the client, the gateway and the sandbox
// that a run uses.
type Live struct {
	Record
	OnNote func(checkup.Note) // called as each is made

	job      *job.Job
	app      *github.App
	webhooks bool // the server takes them
	name     string
}

// BeginLive only reads, so that a person can first be told what Run would do. The caller must End it.
func (d *Doctor) BeginLive(ctx context.Context, settings server.Config, repo run.Repo) (*Live, error) {
	e := &Live{webhooks: settings.WebhookSecret != "", name: "doctor-" + strings.ToLower(rand.Text()[:6])}
	e.Subject = repo.String()
	site, err := settings.GitHub()
	if err != nil {
		return nil, err
	}
	site.Transport = recorder{site.Transport, &e.Record}
	if e.app, err = github.NewApp(site); err != nil {
		return nil, err
	}
	server.UseGitHub(&d.Config, e.app)
	files, err := e.app.Settings(ctx, repo)
	if err != nil {
		return nil, err
	}
	policy, err := config.Parse(files...)
	if err != nil {
		return nil, err
	}
	policy.Timeouts.Call = min(policy.Timeouts.Call, 5*time.Minute)
	trial := run.Run{Phase: run.ImplementPhase, Policy: policy}
	e.job, err = d.Phases.Begin(ctx, run.Change{Ref: run.Ref{Repo: repo}}, trial)
	return e, err
}

// End removes its files.
func (e *Live) End() { e.job.End() }

// Agents lists the programs and models that the repository's settings use, each once.
func (e *Live) Agents() (agents []run.Agent) {
	for _, phase := range run.AgentPhases() {
		next := e.job.Run.Policy.Agents[phase]
		if !slices.ContainsFunc(agents, func(a run.Agent) bool {
			return a.Runner == next.Runner && a.Model == next.Model && slices.Equal(a.Command, next.Command)
		}) {
			agents = append(agents, next)
		}
	}
	return agents
}

// Run goes on past a failure wherever it can, and cleans up even when it is interrupted.
func (e *Live) Run(ctx context.Context) {
	if e.fetch(ctx) {
		e.tryGitHub(ctx)
		e.tryAgents(ctx)
	}
	e.At = time.Now()
}

func (e *Live) fetch(ctx context.Context) bool {
	j := e.job
	lacking, err := e.app.LackingPermissions(ctx, j.Repo)
	if len(lacking) > 0 {
		e.Add("permissions-lacking", strings.Join(lacking, ", "))
	}
	if err == nil {
		_, err = e.app.Remote(ctx, j.Repo, workspace.Fetch)
	}
	if e.failed("live-token", err) {
		return false
	}
	e.Add("live-ok", "tokens", "GitHub mints one for this repository alone.")
	name, err := e.app.DefaultBranch(ctx, j.Repo)
	branches, failed := j.Fetch(ctx)
	if e.failed("live-fetch", cmp.Or(err, failed)) {
		return false
	}
	tip, exists := branches[name]
	if !exists {
		e.Add("live-empty", name)
	}
	j.Run.Work.BaseBranch, j.Run.Work.Trusted = name, tip
	return exists
}

// Add makes a note that is safe to show.
func (e *Live) Add(name string, values ...any) {
	e.Report.Add(name, values...)
	note := &e.Notes[len(e.Notes)-1]
	note.Detail = e.job.Redact(note.Detail)
	e.OnNote(*note)
}

// failed notes an error, if there is one. An interruption is nobody's fault.
func (e *Live) failed(note string, err error) bool {
	if err != nil && !errors.Is(err, context.Canceled) {
		e.Add(note, markup.Unfence(err.Error()))
	}
	return err != nil
}

// await asks until the answer is yes, more and more slowly. It returns false once patience has run out.
func await(ctx context.Context, patience time.Duration, happened func() (bool, error)) (bool, error) {
	deadline := time.Now().Add(patience)
	for pause := 100 * time.Millisecond; ; pause = min(2*pause, 3*time.Second) {
		if ok, err := happened(); ok || err != nil || time.Now().After(deadline) {
			return ok, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}
