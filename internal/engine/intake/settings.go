package intake

import (
	"context"
	"sync"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/run"
)

// settings reads a repository's settings when they are first needed, and at most once.
type settings func() ([]config.File, error)

func (in *Intake) settings(ctx context.Context, repo run.Repo) settings {
	return sync.OnceValues(func() ([]config.File, error) { return in.GitHub.Settings(ctx, repo) })
}

func (in *Intake) polledSettings(ctx context.Context, repo run.Repo) settings {
	return sync.OnceValues(func() ([]config.File, error) { return in.GitHub.PolledSettings(ctx, repo) })
}

// policy falls back on the defaults when the settings are wrong. Any run that then starts says what is wrong with them.
func (s settings) policy() (run.Policy, error) {
	files, err := s()
	if err != nil {
		return run.Policy{}, err
	}
	if policy, err := config.Parse(files...); err == nil {
		return policy, nil
	}
	return config.Parse()
}

// trigger is the label that starts a build.
func (s settings) trigger() (string, error) {
	files, err := s()
	return config.Label(files...), err
}
