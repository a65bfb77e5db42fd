package phase

import (
	"context"
	"strings"

	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// maxRepros is how many of one round's commands Colony runs.
const maxRepros = 5

type reproAnswer struct {
	Command  string `json:"command,omitempty" jsonschema:"For a blocker: fails now, and will pass once it is fixed."`
	TestPath string `json:"test_path,omitempty" jsonschema:"Of a new test file that the command needs."`
	Test     string `json:"test,omitempty" jsonschema:"All of that file."`
}

func (r reproAnswer) repro() *evidence.Repro {
	if strings.TrimSpace(r.Command) == "" {
		return nil
	}
	return &evidence.Repro{Command: r.Command, Path: repoPath(r.TestPath), Test: r.Test}
}

// reproduce runs what the reviewers have given to show their blockers.
func reproduce(ctx context.Context, a attempt, findings []evidence.Finding) error {
	left := maxRepros
	for i, f := range findings {
		if findings[i].Repro = nil; f.Repro == nil || left == 0 {
			continue
		}
		tried, err := toCheck(a).Reproduce(ctx, *f.Repro)
		if err != nil {
			return err
		}
		findings[i].Repro, left = &tried, left-1
	}
	return nil
}

// retry runs an earlier round's again, and says what came of them.
func retry(ctx context.Context, a attempt, earlier evidence.Round) (report string, err error) {
	shown := collect.Filter(earlier.Findings, func(f evidence.Finding) bool {
		return f.Repro != nil && f.Repro.Reproduced
	})
	return prompt.Lines(shown, func(f evidence.Finding) string {
		var again evidence.Repro
		if err == nil {
			again, err = toCheck(a).Reproduce(ctx, *f.Repro)
		}
		return "- At " + f.Place() + ": " + again.Result + "\n" + again.Output
	}), err
}
