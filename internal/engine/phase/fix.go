package phase

import (
	"cmp"
	"context"
	"strings"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

func init() {
	defined[run.FixPhase] = fix
	expects[fixAnswer]("fix")
}

type fixAnswer struct {
	call.Progress
	Title string `json:"title,omitempty" jsonschema:"The commit's subject."`
	threadReplies
	Cause string `json:"cause,omitempty" enum:"code,flaky,infrastructure" jsonschema:"Of a CI failure, if you are asked."`
	descriptionAnswer
	learnAnswer
}

// fix has the builder deal with whatever the work was turned back for, or with what the run was started for.
func fix(ctx context.Context, a attempt) (run.Outcome, error) {
	work, p := a.Run.Work, a.prompts.New("fix")
	p.Plan()
	p.Rules()
	p.OwnWork(func() {
		p.Data("The notes of those who wrote it", prompt.Bullets(work.Notes))
		p.Change(ctx)
	})
	askForLessons(a, p)
	askForDescription(a, p)
	forPeople := len(a.Run.InHand()) > 0
	if forPeople {
		p.Instruct("listen")
	}
	undiagnosed := a.Run.OnAssignment() && work.Diagnosis != nil && !work.Full()
	if undiagnosed {
		p.Instruct("triage")
		if work.Diagnosis.Failures.Repeated() {
			p.Note("It has failed twice", "The jobs have been run again already, so do not put it down to chance.")
		}
	}

	subject := "Address the review"
	switch {
	case a.Run.OnAssignment() && work.Diagnosis != nil:
		subject = "Fix CI"
		logs, err := readLogs(ctx, a.Job, work.Diagnosis.Failures)
		if err != nil {
			return nil, err
		}
		p.Data("What to fix: the CI failure", work.Diagnosis.Excerpts)
		p.Files = append(p.Files, logs.files...)
	case a.Run.OnAssignment():
		p.Note("What to fix", "What the maintainer asks for above, and each of the threads.")
	case work.Rejected():
		subject = "Make the checks pass"
		failedChecks(p, a.Run)
	default:
		if round := work.CurrentRound(); round != nil && !work.Objected && (!forPeople || len(round.Blockers()) > 0) {
			p.Data("What to fix: the reviewers' findings", prompt.FindingsToFix(round.Findings))
			p.Data("The doubts that were ruled against", prompt.Lines(collect.Filter(work.Doubts(),
				func(c evidence.Check) bool { return c.Ruling != nil && !c.Ruling.Fine }), prompt.Check))
		}
		if decision := work.CurrentDecision(); decision != nil && decision.Appealed {
			p.Data("What to fix: the reasons for the NO-GO", decision.Summary)
		}
	}
	if forPeople && !a.Run.OnAssignment() {
		subject = "Make the change that was asked for"
		p.Note("What to fix", "Whatever the maintainers have just asked for, above.")
	}
	if work.Objected {
		p.Data("What to fix: changes that a maintainer will not allow", violations(work.Unwaived()))
	} else {
		p.Data("What to fix: weakened checks", violations(work.FreshTampering()))
	}

	if missing := a.Run.MissingTests(); len(missing) > 0 {
		p.Data("What to fix: faults that no test notices", prompt.Lines(missing, evidence.CheckFinding.String))
		if !forPeople && !work.Rejected() && len(work.FreshTampering()) == 0 {
			subject = "Add the missing tests"
		}
	}

	var answer fixAnswer
	title := func() string { return cmp.Or(strings.TrimSpace(answer.Title), subject) }
	edit, err := a.agents.Edit(ctx, p, call.Editing{
		Answer: &answer, Draft: a.NextCommit(), Subject: title, Check: func() error { return owed(a.Run, answer.Summary) },
	})
	if err == nil && undiagnosed && edit.Head == work.Head {
		err = rerunUnlessCode(ctx, a, work.Diagnosis.Failures, diagnoseAnswer{answer.Cause, answer.Summary})
	}
	edit.Lessons, edit.Description = answer.wanted(a), answer.description(a.Run, edit)
	fixed := run.Fixed{Edit: edit}
	if forPeople || a.Run.OnAssignment() {
		fixed.Replies = answer.threadReplies.read(a.Run, answer.Summary)
	}
	return fixed, err
}

func failedChecks(p *prompt.Prompt, r run.Run) {
	work := r.Work
	v := work.CurrentVerification()
	for _, c := range v.Failures() {
		p.Data("What to fix: a failed check", prompt.Check(c))
	}
	for _, c := range v.Owed() {
		p.Data("What to fix: an unmet criterion", prompt.Check(c.Check()))
	}
	if len(v.Owed()) > 0 && r.Steered() {
		p.Note("If the two conflict", "Never undo what a maintainer asked for in order to meet a criterion. "+
			"Change nothing and say so: they will choose.")
	}
	p.Data("What to fix: refused files", violations(work.Forbidden()))
}

func violations(list []evidence.Violation) string {
	return prompt.Lines(list, func(v evidence.Violation) string { return "- " + strings.TrimSpace(v.Path+" "+v.Detail) })
}
