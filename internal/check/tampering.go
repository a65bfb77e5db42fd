package check

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

// tampering looks for signs that the change weakens its checks: in its source, and in the tests that stopped running.
type tampering struct{}

func (tampering) Run(ctx context.Context, c *Change) (_ evidence.Result, err error) {
	work := c.Run.Work
	if c.whole, err = c.difference(ctx, work.MergeBase, work.Head); err != nil {
		return nil, err
	}
	report := proof.Inspect(c.whole)
	found := evidence.Violations{Unchecked: report.Unchecked}
	found.Own, err = c.own(ctx, func(parent vcs.Commit) ([]evidence.Violation, error) {
		if parent == work.MergeBase {
			return asViolations(report.Findings), nil
		}
		// What a person has had Colony take back of its own work was never the repository's.
		from, to := parent, work.Head
		takesBack := work.AllOwn && c.Run.Steered() && !work.Merging()
		if takesBack {
			from, to = work.MergeBase, parent
		}
		part, err := c.difference(ctx, from, to)
		if err != nil {
			return nil, err
		} else if takesBack {
			return apartFrom(asViolations(proof.Inspect(part).Findings), asViolations(report.Findings)), nil
		}
		return asViolations(proof.Inspect(part).Findings), nil
	})
	if c.Run.JudgesWhole() {
		found.Others = apartFrom(found.Own, asViolations(report.Findings))
	}
	if err != nil || len(c.Found.With(evidence.Failed)) > 0 {
		return found, err
	}
	lost := lostTests(c.whole, c.onBase, c.onHead)
	already, err := c.lostAlready(ctx, lost)
	own := apartFrom(already, lost)
	found.Own, found.Others = append(found.Own, own...), append(found.Others, apartFrom(own, lost)...)
	return found, err
}

// apartFrom ignores lines: a deleted test's depends on the commit that it was compared with.
func apartFrom(some, all []evidence.Violation) []evidence.Violation {
	return collect.Filter(all, func(v evidence.Violation) bool { return !slices.ContainsFunc(some, v.Same) })
}

// lostTests is the tampering that only the runners' results show.
func lostTests(change proof.Change, before, after evidence.Gates) (lost []evidence.Violation) {
	for i := range min(len(before), len(after)) {
		lost = append(lost, asViolations(proof.CompareRuns(change, before[i], after[i]))...)
	}
	return lost
}

// lostAlready is the tests that the pull request had lost before the run.
func (c *Change) lostAlready(ctx context.Context, lost []evidence.Violation) ([]evidence.Violation, error) {
	switch {
	case !c.Run.Work.Changed():
		return lost, nil
	case len(lost) == 0 || c.Run.Work.Start == c.Run.Work.MergeBase:
		return nil, nil
	}
	earlier, err := c.difference(ctx, c.Run.Work.MergeBase, c.Run.Work.Start)
	if err != nil {
		return nil, err
	}
	onStart, _, err := c.Runner.Measure(ctx, c.Run.Work.Start, earlier.Gates, nil)
	return lostTests(earlier, c.onBase, onStart), err
}

func (c *Change) difference(ctx context.Context, from, to vcs.Commit) (change proof.Change, err error) {
	// content is nil only where there is no file.
	content := func(entry workspace.Entry) (content []byte) {
		if err == nil {
			content, err = c.Mirror.Blob(ctx, entry)
		}
		if content == nil && entry.HasBlob() {
			return []byte{}
		}
		return content
	}
	if change.Gates, err = c.Runner.For(ctx, c.Run.Work.Head); err != nil {
		return change, err
	}
	if change.Base, err = c.Mirror.Tree(ctx, from); err != nil {
		return change, err
	}
	if change.Head, err = c.Mirror.Tree(ctx, to); err != nil {
		return change, err
	}
	files, err := c.Mirror.Changes(ctx, from, to)
	for _, f := range files {
		change.Edits = append(change.Edits, proof.Edit{Path: f.Path, Old: content(f.Old), New: content(f.New)})
	}
	return change, err
}

func asViolations(findings []evidence.Tampering) (violations []evidence.Violation) {
	for _, f := range findings {
		v := evidence.Violation{Guard: evidence.TamperGuard, Path: f.Path}
		v.Content = f.Kind + ": " + strings.TrimSpace(f.Subject+" "+f.Detail)
		if v.Detail = v.Content; f.Line > 0 { // not in Content, so that a waiver outlasts an edit above it
			v.Detail += fmt.Sprintf(" (line %d)", f.Line)
		}
		violations = append(violations, v)
	}
	return violations
}
