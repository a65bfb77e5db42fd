package check

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

const maxReproCommand, maxReproTest = 2 << 10, 16 << 10

// Reproduce runs a reviewer's command on the head, in a checkout that the reviewer has not touched.
func (c *Change) Reproduce(ctx context.Context, r evidence.Repro) (evidence.Repro, error) {
	head, err := c.Mirror.Tree(ctx, c.Run.Work.Head)
	if err != nil {
		return r, err
	}
	trial := Trial{
		Title: "A reviewer's command", Over: c.Run.Work.Head, Gates: []evidence.Gate{{Name: "repro", Command: r.Command}},
	}
	if r.Path != "" {
		trial.Files = []workspace.File{{Path: r.Path, Mode: workspace.Regular, Content: []byte(r.Test)}}
	}
	shown := evidence.Repro{
		Command: markup.Cut(c.Secrets.Redact(r.Command), maxReproCommand), Path: markup.Cut(c.Secrets.Redact(r.Path), 300),
		Test: markup.Cut(c.Secrets.Redact(r.Test), maxReproTest), Result: unfit(r, head),
	}
	if shown.Result != "" {
		return shown, nil
	}
	results, err := c.Runner.Try(ctx, trial)
	if err != nil {
		return r, err
	}
	switch result := results[0]; {
	case result.Status == evidence.Passed:
		shown.Result = "the command passes"
	case !result.CouldRun():
		shown.Result = "the command could not run, or did not finish"
	case r.Path != "" && proof.DidNotBuild(result):
		shown.Result = "the test does not compile or load"
	default:
		shown.Reproduced, shown.Result = true, fmt.Sprint("it fails with exit code ", result.ExitCode)
	}
	shown.Output = markup.Cut(results[0].Excerpt, maxOutput)
	return shown, nil
}

// unfit says why a reviewer's command is not worth running, if it is not.
func unfit(r evidence.Repro, head fs.FS) string {
	_, missing := fs.Stat(head, r.Path)
	isGits := func(name string) bool { return strings.HasPrefix(strings.ToLower(name), ".git") }
	switch {
	case len(r.Command) > maxReproCommand || len(r.Test) > maxReproTest || strings.ContainsRune(r.Command, 0):
		return "the command or its test is too long, or is not text"
	case r.Path == "":
		return ""
	case !plainPath.MatchString(r.Path) || !fs.ValidPath(r.Path) ||
		slices.ContainsFunc(strings.Split(r.Path, "/"), isGits):
		return "its test has no usable path in the repository"
	case missing == nil && !language.IsTestFile(r.Path):
		return "its test would replace the code that it is to test"
	}
	return ""
}

var plainPath = regexp.MustCompile(`^[\pL\pN_.@+ ()[\]/-]{2,250}$`)
