// Package doctor says whether a machine, the App and its repositories are ready, and what to do where they are not.
package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/worker"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/text/words"
)

// Doctor has a runtime of its own, so that it can work beside a running server, and leaves nothing behind.
type Doctor struct {
	worker.Config
	runtime *server.Runtime
	dir     string
}

// Open makes one inside the data folder, whose file system the sandbox must suit.
func Open(ctx context.Context, config server.Config) (_ *Doctor, err error) {
	d, scratch := &Doctor{}, filepath.Join(config.DataDir, "scratch")
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	if d.dir, err = os.MkdirTemp(scratch, "doctor-"); err != nil {
		return nil, err
	}
	config.SecretFiles = append(slices.Clip(config.SecretFiles), config.DataDir)
	config.DataDir, config.DatabaseURL, config.Role = d.dir, "", settings.Both
	if d.runtime, err = server.OpenRuntime(ctx, config); err != nil {
		return nil, errors.Join(err, sandbox.RemoveAll(d.dir))
	}
	if d.Config, err = d.runtime.WorkerConfig(config); err != nil {
		return nil, errors.Join(err, d.runtime.Close(), sandbox.RemoveAll(d.dir))
	}
	return d, nil
}

// Examine checks a repository on GitHub, and then removes its files.
func (d *Doctor) Examine(ctx context.Context, app *github.App, repo run.Repo) (checkup.Report, error) {
	server.UseGitHub(&d.Config, app)
	if err := d.Store.SetPresence(ctx, repo, run.Installed); err != nil {
		return checkup.Report{}, err
	}
	found, err := prepare.Examine(ctx, d.Phases.Tools, repo, run.Request{})
	return found, cmp.Or(err, d.Phases.Tidy(ctx, time.Now().Add(time.Minute)))
}

// Close removes it.
func (d *Doctor) Close() error {
	d.Phases.Wait()
	return errors.Join(d.runtime.Close(), sandbox.RemoveAll(d.dir))
}

// Machine checks all that is not a repository's own.
func Machine(ctx context.Context, config server.Config) checkup.Report {
	c := &checkup.Report{Subject: "This machine", At: time.Now()}
	checkGit(ctx, c)
	switch d, err := Open(ctx, config); {
	case errors.Is(err, server.ErrNoSandbox):
		problem, remedy, _ := strings.Cut(err.Error(), "; ") // its errors end with their remedy
		c.Add("sandbox-unusable", problem, cmp.Or(remedy, "See docs/installing.md for what the machine needs."))
	case errors.Is(err, exec.ErrNotFound):
		c.Add("sandbox-untried")
	case err != nil:
		c.Add("data-folder-unwritable", err)
	default:
		d.checkSandbox(c)
		d.checkRunners(ctx, c)
		if err := d.Close(); err != nil {
			c.Add("data-folder-untidy", err)
		}
	}
	checkDatabase(ctx, c, config)
	checkApp(ctx, c, config)
	secrets := config.Secrets()
	for i, note := range c.Notes {
		c.Notes[i].Detail = secrets.Redact(note.Detail)
	}
	return *c
}

func checkGit(ctx context.Context, c *checkup.Report) {
	out, err := exec.CommandContext(ctx, "git", "version").Output()
	var major, minor int
	if _, unread := fmt.Sscanf(string(out), "git version %d.%d", &major, &minor); err != nil || unread != nil {
		c.Add("git-missing")
	} else if major*1000+minor < 2032 {
		c.Add("git-old", strings.TrimSpace(string(out)))
	} else {
		c.Add("git-ok", strings.TrimSpace(string(out)))
	}
	if _, err := exec.LookPath("git-lfs"); err != nil {
		c.Add("git-lfs-missing")
	}
}

func (d *Doctor) checkSandbox(c *checkup.Report) {
	if kind := d.Phases.Sandbox.Kind(); kind == sandbox.None {
		c.Add("sandbox-off")
	} else {
		c.Add("sandbox-ok", kind)
	}
}

func (d *Doctor) checkRunners(ctx context.Context, c *checkup.Report) {
	works := map[*provider.Endpoint]bool{}
	for _, protocol := range provider.Protocols {
		if e := d.Phases.Gateway.Endpoint(protocol); e != nil {
			if _, tried := works[e]; !tried {
				works[e] = checkProvider(ctx, c, e)
			}
		}
	}
	usable := false
	for _, runner := range agent.BuiltIn {
		e, starts := d.Phases.Gateway.Endpoint(runner.Protocol), d.checkProgram(ctx, c, runner)
		if starts && e == nil {
			c.Add("key-unset", runner.Protocol.KeyVariable, runner.Name)
		}
		usable = usable || starts && works[e]
	}
	if !usable {
		c.Add("agents-unready", words.Or(agent.Names()...))
	}
}

func (d *Doctor) checkProgram(ctx context.Context, c *checkup.Report, runner *agent.Runner) bool {
	name := string(runner.Name)
	if _, err := d.Phases.Sandbox.LookPath(name); err != nil {
		c.Add("runner-missing", name, runner.Package)
	} else if version, err := d.version(ctx, runner.Name); err != nil {
		c.Add("runner-broken", name, err, runner.Package)
	} else {
		c.Add("runner-ok", name, version)
		return true
	}
	return false
}

func checkProvider(ctx context.Context, c *checkup.Report, e *provider.Endpoint) bool {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	key := cmp.Or(e.Switch, e.KeyVariable)
	status, err := e.Try(ctx)
	switch {
	case errors.Is(err, provider.ErrIdentity):
		c.Add("identity-missing", key, err)
	case err != nil:
		c.Add("provider-unreachable", key, err)
	case status == http.StatusUnauthorized:
		c.Add("key-rejected", key)
	case status == http.StatusOK:
		c.Add("key-ok", key)
	case status == 0:
		c.Add("identity-found", key, e.Name)
	default:
		c.Add("key-untested", key, status)
	}
	return err == nil && status != http.StatusUnauthorized
}

func checkDatabase(ctx context.Context, c *checkup.Report, config server.Config) {
	db, err := config.OpenStore(ctx)
	if err == nil {
		err = errors.Join(db.Check(ctx), db.Close())
	}
	switch {
	case err == nil && config.DatabaseURL != "":
		c.Add("database-ok", "PostgreSQL")
	case err == nil:
		c.Add("database-ok", config.Database())
	case config.DatabaseURL != "":
		c.Add("postgres-broken", err)
	default:
		c.Add("sqlite-broken", err)
	}
}

func (d *Doctor) version(ctx context.Context, runner run.Runner) (string, error) {
	j, err := d.Phases.Begin(ctx, run.Change{}, run.Run{})
	if err != nil {
		return "", err
	}
	defer j.End()
	return call.Version(ctx, j, runner)
}
