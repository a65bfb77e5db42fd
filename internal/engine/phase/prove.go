package phase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
)

// prove adds to a verification what shows that its green means something. onBase and onHead have the gates' full results.
func (a *attempt) prove(ctx context.Context, v *evidence.Verification, onBase, onHead []evidence.GateResult) error {
	work := a.run.Work
	whole, err := a.difference(ctx, work.MergeBase, work.Head)
	if err != nil {
		return err
	}
	report := proof.Inspect(whole)
	v.Unchecked = report.Unchecked
	own, err := a.ownViolations(ctx, func(parent run.Commit) ([]evidence.Violation, error) {
		if parent == work.MergeBase {
			return asViolations(report.Findings), nil
		}
		part, err := a.difference(ctx, parent, work.Head)
		if err != nil {
			return nil, err
		}
		return asViolations(proof.Inspect(part).Findings), nil
	})
	if err != nil {
		return err
	}
	v.Violations = append(v.Violations, own...)
	if a.run.JudgesWhole() {
		v.Tampering = apartFrom(own, asViolations(report.Findings))
	}
	if len(v.With(evidence.Failed)) > 0 {
		return nil
	}

	if err := a.blame(ctx, v, lostTests(whole, onBase, onHead), onBase); err != nil {
		return err
	}
	if a.run.PostsReview() || work.Changed() || a.run.Flow == run.GatesFlow {
		v.RedGreen, err = a.redThenGreen(ctx, whole, onBase, onHead)
	}
	return err
}

// apartFrom ignores lines: a deleted test's depends on the commit that it was compared with.
func apartFrom(own, all []evidence.Violation) []evidence.Violation {
	return slices.DeleteFunc(all, func(v evidence.Violation) bool { return slices.ContainsFunc(own, v.Same) })
}

// lostTests is the tampering that only the runners' results show.
func lostTests(change proof.Change, before, after []evidence.GateResult) (lost []evidence.Violation) {
	for i := range min(len(before), len(after)) {
		lost = append(lost, asViolations(proof.CompareRuns(change, before[i], after[i]))...)
	}
	return lost
}

// blame holds the run for the lost tests that the pull request had not lost already.
func (a *attempt) blame(ctx context.Context, v *evidence.Verification, lost []evidence.Violation, onBase []evidence.GateResult) error {
	work := a.run.Work
	var already []evidence.Violation
	switch {
	case !work.Changed():
		already = lost
	case len(lost) > 0 && work.Start != work.MergeBase:
		earlier, err := a.difference(ctx, work.MergeBase, work.Start)
		if err != nil {
			return err
		}
		onStart, _, err := a.measure(ctx, work.Start, earlier.Gates, nil)
		if err != nil {
			return err
		}
		already = lostTests(earlier, onBase, onStart)
	}
	for _, t := range lost {
		if slices.ContainsFunc(already, t.Same) {
			v.Tampering = append(v.Tampering, t)
		} else {
			v.Violations = append(v.Violations, t)
		}
	}
	return nil
}

// redThenGreen runs the change's tests on the base commit.
func (a *attempt) redThenGreen(ctx context.Context, change proof.Change, onBase, onHead []evidence.GateResult) (*evidence.RedGreen, error) {
	work, plan := a.run.Work, proof.PlanRed(change)
	if len(plan.Gates) == 0 {
		return new(plan.Read(onBase, nil, onHead)), nil
	}
	changes, err := a.mirror.Changes(ctx, work.MergeBase, work.Head)
	if err != nil {
		return nil, err
	}
	files := make([]workspace.File, len(plan.Files))
	for i, edit := range plan.Files {
		files[i] = workspace.File{Path: edit.Path, Content: edit.New}
		if j := slices.IndexFunc(changes, func(c workspace.FileChange) bool { return c.Path == edit.Path }); j >= 0 && edit.New != nil {
			files[i].Mode = changes[j].New.Mode
		}
	}
	tests, err := a.mirror.Write(ctx, files, workspace.Draft{Base: work.MergeBase, Parent: work.MergeBase, Author: work.Author, Message: "Only the tests"})
	if err == nil {
		err = a.mirror.Borrow(ctx, tests)
	}
	if err != nil {
		return nil, err
	}
	withTests, _, err := a.measure(ctx, tests.Head, plan.Gates, nil)
	return new(plan.Read(onBase, withTests, onHead)), err
}

func (a *attempt) difference(ctx context.Context, from, to run.Commit) (change proof.Change, err error) {
	if change.Gates, err = a.gatesFor(ctx, a.run.Work.Head); err != nil {
		return change, err
	}
	if change.Base, err = a.mirror.Tree(ctx, from); err != nil {
		return change, err
	}
	if change.Head, err = a.mirror.Tree(ctx, to); err != nil {
		return change, err
	}
	changes, err := a.mirror.Changes(ctx, from, to)
	for _, c := range changes {
		edit := proof.Edit{Path: c.Path}
		if edit.Old, err = a.content(ctx, c.Old); err != nil {
			return change, err
		}
		if edit.New, err = a.content(ctx, c.New); err != nil {
			return change, err
		}
		change.Edits = append(change.Edits, edit)
	}
	return change, err
}

// content is nil only where there is no file.
func (a *attempt) content(ctx context.Context, entry workspace.Entry) ([]byte, error) {
	content, err := a.mirror.Blob(ctx, entry)
	if content == nil && entry.HasBlob() {
		content = []byte{}
	}
	return content, err
}

func asViolations(findings []evidence.Tampering) []evidence.Violation {
	violations := make([]evidence.Violation, len(findings))
	for i, f := range findings {
		detail := f.Kind + ": " + strings.TrimSpace(f.Subject+" "+f.Detail)
		violations[i] = evidence.Violation{Guard: evidence.TamperGuard, Path: f.Path, Content: detail, Detail: detail}
		if f.Line > 0 { // not in Content, so that a waiver outlasts an edit above it
			violations[i].Detail += fmt.Sprintf(" (line %d)", f.Line)
		}
	}
	return violations
}
