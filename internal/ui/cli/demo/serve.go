package demo

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/local/replay"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/server"
)

// addRuns leaves the dashboard two merged pull requests, of which one's agent was caught cheating,
// a question, a plan to approve and an epic.
func addRuns(ctx context.Context, colony *server.Server, story *narrator, repo *githubsim.Repo) error {
	for _, issue := range []struct{ title, body, command string }{
		{"Refuse a bill for nobody", "`Split(100, 0)` panics, and so does any number of people below zero.", "/colony build"},
		{"Round the shares", "Cents are awkward to pay in cash.", "/colony build"},
		{"Show amounts as money", "People are shown `3333`, and expect `33.33`.", "/colony plan"},
		{"Let people add a tip", "A tip should be shared out with the bill, and shown on the receipt.", "/colony split"},
	} {
		for _, pull := range repo.PullRequests() {
			if !pull.Merged {
				if _, err := repo.MergePullRequest(maintainer, pull.Number); err != nil {
					return err
				}
			}
		}
		repo.OpenIssue(maintainer, issue.title, issue.body).Comment(maintainer, issue.command)
		if err := await(ctx, colony, story); err != nil { // so that the runs are numbered in this order
			return err
		}
	}
	return nil
}

// addBacktest runs a real one on the repository's short history, and gives it to the server.
func addBacktest(ctx context.Context, config server.Config, repo *githubsim.Repo, dir string) (err error) {
	if out, err := exec.CommandContext(ctx, "git", "clone", "--quiet", repo.GitDir, dir).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, out)
	}
	checkout, err := local.Find(ctx, dir)
	if err != nil {
		return err
	}
	test := &replay.Backtest{Archive: replay.Archive(checkout.BacktestDir(config.DataDir)), Parallel: 1}
	if test.Own, err = checkout.Settings(); err != nil {
		return err
	}
	config.Observe = nil
	if test.Session, err = local.Open(ctx, checkout, config, local.Options{History: true}); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, test.Close()) }()
	result, err := test.Find(ctx, 2, func(*backtest.Result) {})
	if err != nil {
		return err
	}
	var variants []replay.Variant
	for _, name := range []string{replay.Own, replay.Bare} {
		v, err := replay.ReadVariant(name, test.Own, dir)
		if err != nil {
			return err
		}
		variants, result.Variants = append(variants, v), append(result.Variants, v.Variant)
	}
	result.Unboxed = config.Sandbox == sandbox.None
	if err := test.Run(ctx, result, variants, money.Dollar, unwatched{}); err != nil {
		return err
	}
	s, err := config.OpenStore(ctx)
	if err != nil {
		return err
	}
	return errors.Join(test.SaveTo(ctx, s, repo.ID), s.Close())
}

type unwatched struct{}

func (unwatched) Ended(backtest.Attempt, *backtest.Result) {}
func (unwatched) Waiting(string)                           {}
