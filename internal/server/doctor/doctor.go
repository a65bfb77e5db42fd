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
	"colony.example/colony/internal/model/agent"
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
	found, err := d.Phases.Examine(ctx, repo, run.Request{})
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
		c.Fail("sandbox", problem, cmp.Or(remedy, "See docs/installing.md for what the machine needs."))
	case errors.Is(err, exec.ErrNotFound):
		c.Warn("sandbox", "It was not tried, and neither were the runners.", "Install git first.")
	case err != nil:
		c.Fail("data folder", err.Error(), "Set COLONY_DATA_DIR to a folder that this user can write to.")
	default:
		d.checkSandbox(c)
		d.checkRunners(ctx, c)
		if err := d.Close(); err != nil {
			c.Warn("data folder", err.Error(), "Remove what is under scratch/ in it.")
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
		c.Fail("git", "It is not on PATH.", "Install git 2.32 or later.")
	} else if major*1000+minor < 2032 {
		c.Fail("git", strings.TrimSpace(string(out)), "Install git 2.32 or later.")
	} else {
		c.Pass("git", "%s", strings.TrimSpace(string(out)))
	}
	if _, err := exec.LookPath("git-lfs"); err != nil {
		c.Warn("git-lfs", "It is not on PATH.", "Install it if any repository uses Git LFS.")
	}
}

func (d *Doctor) checkSandbox(c *checkup.Report) {
	if kind := d.Phases.Sandbox.Kind(); kind == sandbox.None {
		c.Warn("sandbox", "There is none: agents and gates run as this user, and can read Colony's keys.",
			"Unset COLONY_SANDBOX.")
	} else {
		c.Pass("sandbox", "A command ran in %s.", kind)
	}
}

func (d *Doctor) checkRunners(ctx context.Context, c *checkup.Report) {
	usable := false
	for _, runner := range agent.BuiltIn {
		usable = d.checkProgram(ctx, c, runner) && d.checkKey(ctx, c, runner) || usable
	}
	if !usable {
		c.Warn("agents", "No agent is ready, so only the command runner can work.",
			"Install "+words.Or(agent.Names()...)+", and set its key.")
	}
}

func (d *Doctor) checkProgram(ctx context.Context, c *checkup.Report, runner *agent.Runner) bool {
	name, install := string(runner.Name), "npm install -g "+runner.Package
	if _, err := d.Phases.Sandbox.LookPath(name); err != nil {
		c.Warn(name, "It is not on PATH.", "If a repository uses it: "+install)
	} else if version, err := d.Phases.RunnerVersion(ctx, runner.Name); err != nil {
		c.Fail(name, err.Error(), "Install it again, and keep node on PATH: "+install)
	} else {
		c.Pass(name, "Version %s starts in the sandbox.", version)
		return true
	}
	return false
}

func (d *Doctor) checkKey(ctx context.Context, c *checkup.Report, runner *agent.Runner) bool {
	provider, key := runner.Provider.Name, runner.Provider.KeyVariable
	if !d.Phases.Gateway.Ready(provider) {
		c.Warn(key, "It is not set.", "Set it, or a base URL, if a repository uses "+string(runner.Name)+".")
		return false
	}
	status, err := d.Phases.Gateway.TryKey(ctx, provider)
	switch {
	case err != nil:
		c.Fail(key, "The provider cannot be reached: "+err.Error(), "Check the base URL, and HTTPS_PROXY.")
	case status == http.StatusUnauthorized:
		c.Fail(key, "The provider rejects it.", "Make a new key.")
	case status == http.StatusOK:
		c.Pass(key, "The provider accepts it.")
	default:
		c.Pass(key, "It is set, but was not tested: asked for its list of models, the provider answered %d.", status)
	}
	return err == nil && status != http.StatusUnauthorized
}

func checkDatabase(ctx context.Context, c *checkup.Report, config server.Config) {
	name := config.Database()
	fix := "Check that the folder can be written and has room. For a damaged database, see `colony restore`."
	if config.DatabaseURL != "" {
		name, fix = "PostgreSQL", "Check COLONY_DATABASE_URL, and that its user owns the database."
	}
	db, err := config.OpenStore(ctx)
	if err == nil {
		err = errors.Join(db.Check(ctx), db.Close())
	}
	if err != nil {
		c.Fail("database", err.Error(), fix)
	} else {
		c.Pass("database", "%s can be read and written.", name)
	}
}
