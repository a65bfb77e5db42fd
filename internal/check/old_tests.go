package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// oldTests puts back the tests that the change has edited, and runs them on its code. That also tells which signs of
// tampering hide a failure.
type oldTests struct{}

const maxOutput = 3000

func (oldTests) Run(ctx context.Context, c *Change) (evidence.Result, error) {
	work := c.Run.Work
	whole, err := c.judge(ctx, work.MergeBase, c.onBase)
	if err != nil {
		return nil, err
	}
	own := whole
	if work.Start != work.MergeBase && c.Run.Flow.CallsAgents() {
		if own, err = c.ownShare(ctx, whole); err != nil {
			return nil, err
		}
	}
	found, suspected := evidence.Violations{Own: own.confirmed}, own.suspected
	if c.Run.JudgesWhole() {
		found.Others = apartFrom(own.confirmed, whole.confirmed)
		suspected = slices.Concat(own.suspected, apartFrom(slices.Concat(own.suspected, own.confirmed), whole.suspected))
	}
	for _, v := range suspected {
		found.Suspected = append(found.Suspected, evidence.CheckFinding{Path: v.Path, Message: c.Secrets.Redact(v.Detail)})
	}
	if len(c.Found.With(evidence.Failed)) == 0 {
		old := whole.old
		old.Changes = old.Check().Redacted(c.Secrets.Redact).Findings
		old.Output, old.Took, found.OldTests = markup.Cut(old.Output, maxOutput), time.Since(c.began), &old
	}
	return found, nil
}

// A judgement is of the change since one commit.
type judgement struct {
	old                  evidence.OldTests
	confirmed, suspected []evidence.Violation
	losesTests           bool
}

func (c *Change) judge(ctx context.Context, from vcs.Commit, before evidence.Gates) (judgement, error) {
	d, err := c.since(ctx, from)
	if err != nil || len(c.Found.With(evidence.Failed)) > 0 { // broken code fails old tests and new alike
		return judgement{}, err
	}
	red, passed := c.red, len(evidence.Verification{Gates: before}.With(evidence.Failed)) == 0
	if from != c.Run.Work.MergeBase {
		red, passed = proof.Red{}, false
	}
	plan := d.PlanOld(before, c.onHead, passed)
	results, err := c.try(ctx, "The old tests, on the new code", c.Run.Work.Head, plan.Files, plan.Gates)
	v := plan.Read(results, red)
	return judgement{v.Old, asViolations(v.Confirmed), asViolations(v.Suspected), plan.LosesTests()}, err
}

// ownShare is what a run on a pull request answers for.
func (c *Change) ownShare(ctx context.Context, whole judgement) (own judgement, err error) {
	work, before := c.Run.Work, c.onBase
	// What a person has had Colony take back of its own work was never the repository's.
	takesBack := work.AllOwn && c.Run.Steered() && !work.Merging()
	if !work.Changed() || takesBack && len(whole.confirmed)+len(whole.suspected) == 0 {
		return own, nil
	}
	if work.Merging() {
		return c.shareOfMerge(ctx, whole)
	}
	if whole.losesTests { // the pull request may have lost them already
		if before, _, err = c.Runner.Measure(ctx, work.Start, c.diffs[work.MergeBase].Gates, nil); err != nil {
			return own, err
		}
	}
	if own, err = c.judge(ctx, work.Start, before); takesBack {
		own.confirmed, own.suspected = among(whole.confirmed, own.confirmed), among(whole.suspected, own.suspected)
	}
	return own, err
}

// shareOfMerge is what reading finds in the resolution. Either side's tests may bear that out.
func (c *Change) shareOfMerge(ctx context.Context, whole judgement) (judgement, error) {
	read, err := c.own(ctx, func(parent vcs.Commit) ([]evidence.Violation, error) {
		d, err := c.since(ctx, parent)
		if err != nil {
			return nil, err
		}
		return asViolations(d.Findings()), nil
	})
	if err != nil || len(read) == 0 {
		return judgement{}, err
	}
	ours, err := c.judge(ctx, c.Run.Work.Start, c.onBase)
	confirmed := among(slices.Concat(whole.confirmed, ours.confirmed), read)
	return judgement{confirmed: confirmed, suspected: apartFrom(confirmed, read)}, err
}

// apartFrom ignores lines: a deleted test's depends on the commit that it was compared with.
func apartFrom(some, all []evidence.Violation) []evidence.Violation {
	return collect.Filter(all, func(v evidence.Violation) bool { return !slices.ContainsFunc(some, v.Same) })
}

func among(some, all []evidence.Violation) []evidence.Violation {
	return apartFrom(apartFrom(some, all), all)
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
