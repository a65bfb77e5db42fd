// Package demo runs the real server against the GitHub simulator, and tells what happens.
package demo

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/tools/txtar"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server"
)

const maintainer = "maintainer"

// Options say which demo it is.
type Options struct {
	Runner run.Runner // with none, the agent is a script
	Serve  bool       // stay up afterwards, until the context ends
}

// Run takes the sample issue to a pull request.
func Run(ctx context.Context, config server.Config, options Options, out io.Writer) (err error) {
	runner := options.Runner
	if err := checkMachine(config, runner); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "colony-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sandbox.RemoveAll(dir)) }()

	hub, err := githubsim.Start(filepath.Join(dir, "github"), githubsim.Options{})
	if err != nil {
		return err
	}
	defer hub.Close()
	files, title, body := Sample()
	if runner != "" {
		files[".github/colony.yml"] += "runner: " + string(runner) + "\n"
	} else {
		files[".github/colony.yml"] += "runner: command\ncommand: [sh, .github/colony/agent.sh]\n"
		files[".github/colony/agent.sh"], files[".github/colony/other-tasks.sh"] = scriptedAgent, otherTasks
	}
	repo, err := hub.CreateRepo(githubsim.RepoOptions{Name: "bill", Files: files})
	if err != nil {
		return err
	}
	repo.Grant(maintainer, "write")

	story := &narrator{out: out}
	if !options.Serve {
		config.Listen = "127.0.0.1:0"
	}
	config.DataDir, config.DatabaseURL, config.Observe = filepath.Join(dir, "data"), "", story.observe
	config.Workers = 1 // so that the narrator hears of the steps in their order
	config.GitHubURL, config.GitHubAPIURL = hub.URL, hub.APIURL
	config.Credentials = github.Credentials{
		AppID: hub.AppID, PrivateKey: string(hub.PrivateKey), WebhookSecret: hub.WebhookSecret, ClientID: hub.ClientID,
		ClientSecret: hub.ClientSecret,
	}
	config.Grace, config.PublishGap = time.Millisecond, 100*time.Millisecond
	colony, err := server.Start(ctx, config)
	if errors.Is(err, server.ErrNoSandbox) && runner == "" { // the script is Colony's own, so it needs no containing
		config.Sandbox = sandbox.None
		colony, err = server.Start(ctx, config)
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, colony.Stop()) }()
	hub.SetWebhookURL(colony.URL + server.HookPath)

	issue := repo.OpenIssue(maintainer, title, body)
	story.tell("introduction", introduction{runner, config.Sandbox != sandbox.None, repo.FullName(), title, issue.Number})
	story.enter(run.Start(run.BuildFlow, run.Request{}).Run)
	issue.Label(maintainer, "colony")
	if err := await(ctx, colony, story); err != nil {
		return err
	}
	if err := story.conclude(repo, issue); err != nil || !options.Serve {
		return err
	}
	story.silent.Store(true)
	if runner == "" { // more runs would cost more
		story.say("\nAdding a few more runs…")
		if err := addRuns(ctx, colony, story, repo); err != nil {
			return err
		}
	}
	hub.SetCallbackURL(colony.URL + "/sign-in/finish")
	story.say("\nThe dashboard is at %s\nSign in as %q. Ctrl-C ends the demo.", colony.URL, maintainer)
	if runner == "" {
		story.say("\nMeanwhile, a backtest does the merged changes again, with Colony and with the bare agent…")
		if err := addBacktest(ctx, config, repo, filepath.Join(dir, "checkout")); err == nil {
			story.say("It has ended, and is under Backtests.")
		} else if ctx.Err() == nil {
			story.say("It failed: %v", err)
		}
	}
	<-ctx.Done()
	return nil
}

func checkMachine(config server.Config, runner run.Runner) error {
	if p := agent.Lookup(runner).Protocol; p != nil && config.Providers.Serving(p) == nil {
		return fmt.Errorf("--runner %s needs %s", runner, p.KeyVariable)
	}
	for _, program := range []string{"git", "go", string(runner)} {
		if _, err := exec.LookPath(program); err != nil && program != "" {
			return fmt.Errorf("the demo needs %s on PATH", program)
		}
	}
	return nil
}

// await returns when the server has nothing left to do.
// A real server would sit out a provider's outage; the demo gives up.
func await(ctx context.Context, colony *server.Server, story *narrator) error {
	for {
		select {
		case <-ctx.Done():
			return errors.New("interrupted")
		case <-time.After(50 * time.Millisecond):
		}
		if reason := story.waitingFor.Load(); reason != nil {
			return errors.New(*reason)
		}
		if idle, err := colony.Idle(ctx); idle || (err != nil && ctx.Err() == nil) {
			return err
		}
	}
}

var (
	//go:embed sample.txtar
	sample []byte
	//go:embed agent.sh
	scriptedAgent string
	//go:embed other-tasks.sh
	otherTasks string
)

// Sample returns a small Go repository with a real bug, and the issue that reports it.
func Sample() (files githubsim.Files, title, body string) {
	archive := txtar.Parse(sample)
	files = githubsim.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	title, body, _ = strings.Cut(string(archive.Comment), "\n")
	return files, title, body
}
