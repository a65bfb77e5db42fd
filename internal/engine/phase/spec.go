package phase

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

// These read and lint specs: the issue's own, and those that agents write.

const maxTitle = 200

// programs tells a spec's commands from its prose.
func programs(ctx context.Context, a attempt) (exists func(program string) bool) {
	return func(program string) bool {
		if _, err := a.Sandbox.LookPath(program); err == nil {
			return true
		}
		tree, err := a.Mirror.Tree(ctx, a.Run.Work.Trusted) // which prepare, or the prompt, has read already
		if err == nil {
			_, err = fs.Stat(tree, path.Clean(program))
		}
		return err == nil && path.Base(program) != program
	}
}

func issueSpec(ctx context.Context, a attempt) spec.Spec {
	if a.Run.Request.Local != nil { // the command has seen to what it depends on
		return spec.ParseFile(a.Run.Request.Body, programs(ctx, a), func(words string) string { return words })
	}
	return spec.Parse(a.Run.Request.Body, programs(ctx, a))
}

// freeze takes each part of a run's spec from the first that has it, so that the issue's own always stand.
func freeze(specs ...spec.Spec) (frozen run.Spec) {
	for _, s := range specs {
		if len(frozen.Criteria) == 0 {
			frozen.Criteria = s.Criteria
		}
		if len(frozen.Exclusions) == 0 {
			frozen.Exclusions, frozen.Excluded = s.Exclusions, s.Excluded
		}
		frozen.Verification = append(frozen.Verification, s.Verification...)
		for _, problem := range s.Problems {
			frozen.Warnings = append(frozen.Warnings, problem.Item+": "+problem.Message)
		}
	}
	return frozen
}

func (p *preparation) lintSpec(ctx context.Context) error {
	if p.Run.Work.Carried != nil { // it is frozen, with what the plan added
		return nil
	}
	written := issueSpec(ctx, p.attempt)
	if err := lint(written); err != nil {
		return job.Halt(run.BadSpec, "%s", markup.Fence(err.Error(), ""))
	}
	p.Run.Work.Spec = freeze(written)
	return nil
}

func (p *preparation) trySpec(ctx context.Context) (err error) {
	s := &p.Run.Work.Spec
	if s.OnBase, err = p.gates.CriteriaOnBase(ctx, *s); err == nil && s.AsksNothing() && p.Run.Work.Carried == nil {
		return job.Halt(run.BadSpec, "%s Add one that fails today.", run.HoldsAlready)
	}
	return err
}

// lint is nil for a spec that can be used.
func lint(s spec.Spec) (err error) {
	for _, problem := range s.Problems {
		if problem.Error {
			err = errors.Join(err, fmt.Errorf("%s: %s", problem.Item, problem.Message))
		}
	}
	return err
}

// lintBody is nil for a spec that is complete, and can be used.
func lintBody(body string, programExists func(string) bool) error {
	if !spec.Complete(body) {
		return errors.New("the spec needs a Requirements and an Acceptance Criteria section")
	}
	return lint(spec.Parse(body, programExists))
}

// lintIssue is nil for an issue that Colony could build as it stands.
func lintIssue(title, body string, programExists func(string) bool) error {
	if strings.TrimSpace(title) == "" || len(title) > maxTitle || strings.ContainsAny(title, "\r\n") {
		return fmt.Errorf("the title must be one line of at most %d bytes", maxTitle)
	}
	return lintBody(markup.Visible(body), programExists)
}
