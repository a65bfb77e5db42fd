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
)

// Surgery is a workshop of the doctor's own, so that it can work beside a running server, and leaves nothing behind.
type Surgery struct {
	worker.Config
	shop *server.Runtime
	dir  string
}

// Open makes one inside the data folder, whose file system the sandbox must suit.
func Open(ctx context.Context, config server.Config) (_ *Surgery, err error) {
	s, scratch := &Surgery{}, filepath.Join(config.DataDir, "scratch")
	if err := os.MkdirAll(scratch, 0o700); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp(scratch, "doctor-"); err != nil {
		return nil, err
	}
	config.SecretFiles = append(slices.Clip(config.SecretFiles), config.DataDir)
	config.DataDir, config.DatabaseURL, config.Role = s.dir, "", server.Both
	if s.shop, err = server.OpenRuntime(ctx, config); err != nil {
		return nil, errors.Join(err, sandbox.RemoveAll(s.dir))
	}
	if s.Config, err = s.shop.Equip(config); err != nil {
		return nil, errors.Join(err, s.shop.Close(), sandbox.RemoveAll(s.dir))
	}
	return s, nil
}

// Examine checks a repository on GitHub, and then removes its files.
func (s *Surgery) Examine(ctx context.Context, app *github.App, repo run.Repo) (checkup.Report, error) {
	server.UseGitHub(&s.Config, app)
	if err := s.Store.SetPresence(ctx, repo, run.Installed); err != nil {
		return checkup.Report{}, err
	}
	found, err := s.Phases.Examine(ctx, repo, run.Request{})
	return found, cmp.Or(err, s.Phases.Tidy(ctx, time.Now().Add(time.Minute)))
}

// Close removes it.
func (s *Surgery) Close() error {
	s.Phases.Wait()
	return errors.Join(s.shop.Close(), sandbox.RemoveAll(s.dir))
}

// Machine checks all that is not a repository's own.
func Machine(ctx context.Context, config server.Config) checkup.Report {
	c := &checkup.Report{Subject: "This machine", At: time.Now()}
	checkGit(ctx, c)
	switch s, err := Open(ctx, config); {
	case errors.Is(err, server.ErrNoSandbox):
		problem, remedy, _ := strings.Cut(err.Error(), "; ") // its errors end with their remedy
		c.Fail("sandbox", problem, cmp.Or(remedy, "See docs/installing.md for what the machine needs."))
	case errors.Is(err, exec.ErrNotFound):
		c.Warn("sandbox", "It was not tried, and neither were the runners.", "Install git first.")
	case err != nil:
		c.Fail("data folder", err.Error(), "Set COLONY_DATA_DIR to a folder that this user can write to.")
	default:
		s.checkSandbox(c)
		s.checkRunners(ctx, c)
		if err := s.Close(); err != nil {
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

func (s *Surgery) checkSandbox(c *checkup.Report) {
	if kind := s.Phases.Sandbox.Kind(); kind == sandbox.None {
		c.Warn("sandbox", "There is none: agents and gates run as this user, and can read Colony's keys.", "Unset COLONY_SANDBOX.")
	} else {
		c.Pass("sandbox", "A command ran in %s.", kind)
	}
}

func (s *Surgery) checkRunners(ctx context.Context, c *checkup.Report) {
	usable := false
	for _, runner := range []run.Runner{run.Claude, run.Codex} {
		provider, _ := agent.Provider(runner)
		name, key := string(runner), strings.ToUpper(string(provider))+"_API_KEY"
		if _, err := s.Phases.Sandbox.LookPath(name); err != nil {
			c.Warn(name, "It is not on PATH.", "If a repository uses it: npm install -g "+agent.Package(runner))
			continue
		}
		version, err := s.Phases.RunnerVersion(ctx, runner)
		if err != nil {
			c.Fail(name, err.Error(), "Install it again, and keep node on PATH: npm install -g "+agent.Package(runner))
			continue
		}
		c.Pass(name, "Version %s starts in the sandbox.", version)
		if !s.Phases.Gateway.Ready(provider) {
			c.Warn(key, "It is not set.", "Set it, or a base URL, if a repository uses "+name+".")
			continue
		}
		switch status, err := s.Phases.Gateway.TryKey(ctx, provider); {
		case err != nil:
			c.Fail(key, "The provider cannot be reached: "+err.Error(), "Check the base URL, and HTTPS_PROXY.")
		case status == http.StatusUnauthorized:
			c.Fail(key, "The provider rejects it.", "Make a new key.")
		case status == http.StatusOK:
			usable = true
			c.Pass(key, "The provider accepts it.")
		default:
			usable = true
			c.Pass(key, "It is set. The provider has no list of models to try it on for free (it answered %d).", status)
		}
	}
	if !usable {
		c.Warn("agents", "Neither claude nor codex is ready, so only the command runner can work.", "Install one, and set its key.")
	}
}

func checkDatabase(ctx context.Context, c *checkup.Report, config server.Config) {
	name, fix := config.Database(), "Check that the folder can be written and has room. For a damaged database, see `colony restore`."
	if config.DatabaseURL != "" {
		name, fix = "PostgreSQL", "Check COLONY_DATABASE_URL, and that its user owns the database."
	}
	s, err := server.OpenStore(ctx, config)
	if err == nil {
		err = errors.Join(s.Check(ctx), s.Close())
	}
	if err != nil {
		c.Fail("database", err.Error(), fix)
	} else {
		c.Pass("database", "%s can be read and written.", name)
	}
}
