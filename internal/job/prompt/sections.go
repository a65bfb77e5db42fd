package prompt

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Plan adds the plan, and what the work is held to.
func (p *Prompt) Plan() { p.as(background, p.plan) }

func (p *Prompt) plan() {
	work := p.job.Run.Work
	if work.Plan != nil {
		p.Data("The plan", work.Plan.Summary+"\n\n"+work.Plan.PRD)
	}
	title := "Acceptance criteria, which are frozen; Colony runs those that are commands"
	if p.job.Run.CriteriaGiveWay() {
		title = "Acceptance criteria that an agent wrote; like the plan, they give way to what maintainers have asked for"
	}
	p.Data(title,
		Lines(work.Spec.Criteria, func(c evidence.Criterion) string { return "- " + c.Text }))
	if title = "What must not change"; work.Spec.ByAgent.Exclusions {
		title += ", unless a maintainer asks for that"
	}
	p.Data(title, Bullets(work.Spec.Exclusions))
}

// findings adds what other agents have found out for this one.
func (p *Prompt) findings() {
	work := p.job.Run.Work
	p.Data("Earlier tasks of this batch, with their agents' notes: advice, and their work may not be in your checkout",
		Lines(work.Earlier, func(h run.Handover) string { return fmt.Sprintf("%s (%s)\n%s\n", h.Title, h.Outcome, h.Notes) }))
	p.Data("What a researcher found", work.ResearchNotes())
}

// Objections adds what the last review of the plan turned it down for.
func (p *Prompt) Objections(title string) {
	if critique := p.job.Run.Work.PlanReview; critique != nil && !critique.Approve {
		p.Data(title, critique.Summary+"\n"+Findings(critique.Findings))
	}
}

// Parts adds an epic's issues.
func (p *Prompt) Parts(title string) {
	p.Data(title, Numbered(p.job.Run.Parts(), func(n int, part run.Part) string {
		name := fmt.Sprint("Issue ", n)
		if part.Number != 0 {
			name += fmt.Sprintf(" (#%d)", part.Number)
		}
		return fmt.Sprintf("%s: %s\nDepends on: %v\n%s\n", name, part.Title, part.DependsOn, part.Body)
	}))
}

// Rules tells an agent that edits how its work will be checked.
func (p *Prompt) Rules() { p.as(background, p.rules) }

func (p *Prompt) rules() {
	policy, work := p.job.Run.Policy, p.job.Run.Work
	p.Data("The gates, which Colony will run on your work where it concerns them", Lines(policy.Build.Gates, p.gate))
	p.Data("What Colony runs on the files that you change, before it commits them", policy.Build.Format)
	p.Data("Services that are started afresh for each gate, and for you",
		Lines(policy.Build.Services, func(s evidence.Service) string { return s.Name + ": " + s.Run }))
	p.Data("How titles and commit subjects are written here", convention.Describe(policy.Convention))
	p.Data("Commands that Colony runs after each task", Bullets(work.Spec.Verification))
	p.Data("Submodules, which must be neither edited nor moved",
		Lines(work.Submodules, func(s vcs.Submodule) string { return s.Path }))
	if work.LFS {
		p.Note("Git LFS", "Do not add or edit a file that `.gitattributes` sends to LFS: Colony cannot upload it.")
	}
	p.leftOut()
	p.Data("Protected paths", strings.Join(policy.Protected, "\n"))
}

// Gates tells a judge how tests are run here.
func (p *Prompt) Gates() { p.Data("The gates' commands", Lines(p.job.Run.Policy.Build.Gates, p.gate)) }

func (p *Prompt) gate(g evidence.Gate) string {
	red := func(base evidence.GateResult) bool { return base.Same(g) && base.Status != evidence.Passed }
	line := g.Name + ": " + language.Quiet(g.Invocation())
	switch {
	case g.CI:
		return g.Name + ": left to the repository's CI"
	case slices.ContainsFunc(p.job.Run.Work.Baseline, red):
		return line + "\n  (already red before this change)"
	}
	return line
}

func (p *Prompt) leftOut() {
	p.Data("What agents wrote that is ignored, and so left out of the change unless `git add --force` names it",
		Bullets(p.job.Run.Work.LeftOut))
}

// Checks adds what Colony's own checks found.
func (p *Prompt) Checks() {
	p.Data("The results of Colony's checks", Lines(p.job.Run.Work.Checks(), Check))
	p.leftOut()
}

// Numbered describes every item, one after another. It counts from 1.
func Numbered[T any](items []T, describe func(n int, item T) string) string {
	var text strings.Builder
	for i, item := range items {
		text.WriteString(describe(i+1, item) + "\n")
	}
	return text.String()
}

// Lines is Numbered without the numbers.
func Lines[T any](items []T, describe func(T) string) string {
	return Numbered(items, func(_ int, item T) string { return describe(item) })
}

// Bullets lists texts.
func Bullets(items []string) string {
	return Lines(items, func(item string) string { return "- " + item })
}

// Check gives one result in full.
func Check(c evidence.Check) string {
	text := fmt.Sprintf("[%s] %s: %s", c.Status, c.Name, c.Summary)
	text = strings.Join(append([]string{text}, collect.Texts(c.Findings, evidence.CheckFinding.String)...), "\n- ")
	if c.Status == evidence.CheckFailed && c.Command != "" {
		text += "\n$ " + language.Quiet(c.Command) + "\n" + c.Output
	} else if c.Name == evidence.OldTestsName {
		text += "\n" + c.Output
	}
	if c.Ruling != nil {
		text += "\n" + c.Ruling.String()
	}
	return text
}

// Findings lists what reviewers want changed.
func Findings(list []evidence.Finding) string {
	return Lines(list, func(f evidence.Finding) string {
		return fmt.Sprintf("- %s at %s (%s): %s", f.Severity(), f.Place(), strings.Join(f.Personas, ", "), f.Message)
	})
}

// FindingsToFix is Findings, with the tests that show them.
func FindingsToFix(list []evidence.Finding) string {
	return Lines(list, func(f evidence.Finding) string {
		text := Findings([]evidence.Finding{f})
		if r := f.Repro; r != nil {
			text += r.Describe() + "\n$ " + r.Command + "\n" + r.Output + "\n"
		}
		if r := f.Repro; r != nil && r.Path != "" {
			text += "The reviewer's test, " + r.Path + ", which is not in your checkout:\n" + r.Test + "\n"
		}
		return strings.TrimSuffix(text, "\n")
	})
}

// Verdicts lists the reviewers' conclusions.
func Verdicts(round evidence.Round) string {
	return Lines(round.Verdicts, func(v evidence.Verdict) string {
		return fmt.Sprintf("- %s %s: %s", v.Persona, v.Word(), v.Summary)
	})
}

// Rounds lists earlier reviews with the replies to them.
func Rounds(rounds []evidence.Round) string {
	return Numbered(rounds, func(n int, round evidence.Round) string {
		return fmt.Sprintf("Round %d:\n%s\nThe author's reply: %s\n", n, Findings(round.Findings), round.Reply)
	})
}

// Tasks lists those of a plan.
func Tasks(list []run.Task) string {
	return Numbered(list, func(n int, t run.Task) string { return fmt.Sprintf("%d. %s\n\n   %s\n", n, t.Title, t.Detail) })
}

func field(name, value string) string {
	if value == "" {
		return ""
	}
	return name + ": " + value + "\n"
}
