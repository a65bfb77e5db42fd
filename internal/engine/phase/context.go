package phase

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

// These functions put a run's work into words for agents.

// fields takes names and values in turn, and leaves out what has no value.
func fields(pairs ...string) string {
	var text strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			fmt.Fprintf(&text, "%s: %s\n", pairs[i], pairs[i+1])
		}
	}
	return text.String()
}

// each describes every item, one after another.
func each[T any](items []T, describe func(i int, item T) string) string {
	var text strings.Builder
	for i, item := range items {
		text.WriteString(describe(i, item) + "\n")
	}
	return text.String()
}

func bullets(items []string) string {
	return each(items, func(_ int, item string) string { return "- " + item })
}

func exchanges(list []run.Exchange) string {
	return each(list, func(_ int, e run.Exchange) string {
		return fmt.Sprintf("The %s phase stopped with: %s\n%s answered: %s\n", e.AskedBy, e.Question, e.AnsweredBy, e.Answer)
	})
}

func findings(list []evidence.Finding) string {
	return each(list, func(_ int, f evidence.Finding) string {
		return fmt.Sprintf("- %s at %s (%s): %s", f.Severity(), f.Place(), strings.Join(f.Personas, ", "), f.Message)
	})
}

// citable lists an earlier review's findings by ID.
func citable(list []evidence.Finding) string {
	return each(list, func(_ int, f evidence.Finding) string {
		return fmt.Sprintf("- [%s] %s at %s: %s", f.ID, f.Severity(), f.Place(), f.Message)
	})
}

func verdicts(round evidence.Round) string {
	return each(round.Verdicts, func(_ int, v evidence.Verdict) string {
		return fmt.Sprintf("- %s %s: %s", v.Persona, v.Word(), v.Summary)
	})
}

func comments(list []run.Comment) string {
	return each(list, func(_ int, c run.Comment) string { return c.Author + " wrote:\n" + c.Body + "\n" })
}

func tasks(list []run.Task) string {
	return each(list, func(i int, task run.Task) string {
		return fmt.Sprintf("%d. %s\n\n   %s\n", i+1, task.Title, task.Detail)
	})
}

func violations(list []evidence.Violation) string {
	return each(list, func(_ int, v evidence.Violation) string { return "- " + strings.TrimSpace(v.Path+" "+v.Detail) })
}

func criteria(results []evidence.CriterionResult) string {
	return each(results, func(_ int, c evidence.CriterionResult) string {
		return fmt.Sprintf("- %s: %s (%s)", c.Text, c.Word(), c.Got)
	})
}

// task says what was asked for.
func (b *brief) task(r run.Run) {
	request := r.Request
	if r.JudgesWhole() {
		b.data("The task", request.Title+"\n\n"+request.Body)
	} else {
		b.data("What the pull request is for, as background", request.Title+"\n\n"+request.Body)
	}
	b.data("Comments on it", comments(request.Comments))
	b.data("The epic that it is one part of, as background; the rest is for others", request.PartOf)
	b.data("Its images", each(r.Work.Images, describeImage))
	b.data("The task: what a maintainer wants changed", request.Instruction)
	b.data("The task: threads that wait for an answer", each(r.Work.Threads, func(i int, t run.Thread) string {
		return fmt.Sprintf("Thread %d, at %s:%d\n%s", i+1, t.Path, t.Line, comments(t.Comments))
	}))
	if d := r.Work.Diagnosis; d != nil {
		b.data("The task: make CI pass", "Red: "+d.Failures.Names()+"\n"+d.Summary)
	}
	b.data("What maintainers have answered", exchanges(r.Work.Answers))
}

func (b *brief) plan(work run.Work) {
	if work.Plan != nil {
		b.data("The plan", work.Plan.Summary+"\n\n"+work.Plan.PRD)
	}
	b.data("Acceptance criteria, which are frozen; Colony runs those that are commands", each(work.Spec.Criteria, func(_ int, c evidence.Criterion) string { return "- " + c.Text }))
	b.data("What must not change", bullets(work.Spec.Exclusions))
}

// rules tells an agent that edits how its work will be checked.
func (b *brief) rules(r run.Run) {
	checks := r.Policy.Build
	b.data("The gates, which Colony will run on your work where it concerns them", each(checks.Gates, func(_ int, g evidence.Gate) string {
		switch line := g.Name + ": " + g.Command; {
		case g.CI:
			return g.Name + ": left to the repository's CI"
		case slices.ContainsFunc(r.Work.Baseline, func(base evidence.GateResult) bool { return base.Same(g) && base.Status != evidence.Passed }):
			return line + inFolder(g) + "\n  (already red before this change)"
		default:
			return line + inFolder(g)
		}
	}))
	b.data("What Colony runs on the files that you change, before it commits them", checks.Format)
	b.data("Services that are started afresh for each gate, and for you", each(checks.Services, func(_ int, s run.Service) string { return s.Name + ": " + s.Run }))
	b.data("How titles and commit subjects are written here", convention.Describe(r.Policy.Convention))
	b.data("Commands that Colony runs after each task", bullets(r.Work.Spec.Verification))
	b.data("Submodules, which must be neither edited nor moved", each(r.Work.Submodules, func(_ int, s run.Submodule) string { return s.Path }))
	if r.Work.LFS {
		b.note("Git LFS", "Do not add or edit a file that `.gitattributes` sends to LFS: Colony cannot upload it.")
	}
	b.leftOut(r.Work)
	b.data("Protected paths", strings.Join(r.Policy.Protected, "\n"))
}

func (b *brief) leftOut(work run.Work) {
	b.data("What agents wrote that is ignored, and so left out of the change unless `git add --force` names it", bullets(work.LeftOut))
}

func inFolder(g evidence.Gate) string {
	if g.Dir == "" {
		return ""
	}
	return "  (in " + g.Dir + ")"
}

// evidence is what Colony's own checks found.
func (b *brief) evidence(work run.Work) {
	v := work.CurrentVerification()
	if len(v.Gates) == 0 {
		b.note("The gates' results", "This repository has no gates, so nothing has been built or tested.")
	}
	b.data("The gates' results", each(v.Gates, func(_ int, g evidence.GateResult) string {
		if g.Status == evidence.Failed {
			return fmt.Sprintf("%s (%s): %s\n%s", g.Name, g.Command, g.Describe(), g.Excerpt)
		}
		return fmt.Sprintf("%s (%s): %s", g.Name, g.Command, g.Describe())
	}))
	b.data("The criteria's commands", criteria(v.Criteria))
	if v.RedGreen != nil {
		b.data("Whether the change's tests fail without it", v.RedGreen.Describe())
	}
	b.data("Signs that the change weakens its checks", violations(work.Tampering()))
	b.leftOut(work)
}
