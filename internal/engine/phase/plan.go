package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/run"
)

type questionAnswer struct {
	wellFormed
	Summary   string   `json:"summary"`
	Questions []string `json:"questions"`
}

type planAnswer struct {
	progress
	Title      string     `json:"title"`
	PRD        string     `json:"prd"`
	Tasks      []run.Task `json:"tasks"`
	Acceptance []string   `json:"acceptance"`
	Exclusions []string   `json:"exclusions"`
	Changelog  string     `json:"changelog"`
	Answers    []struct {
		Question int    `json:"question"`
		Answer   string `json:"answer"`
	} `json:"answers"`
}

func (p planAnswer) check() error {
	untitled := func(task run.Task) bool { return strings.TrimSpace(task.Title) == "" }
	if p.done() && (len(p.Tasks) == 0 || slices.ContainsFunc(p.Tasks, untitled)) {
		return errors.New("a finished plan needs at least one task, and each task a title")
	}
	return p.progress.check()
}

// plan has the personas question the task, and a planner answer them and write the plan.
func (a *attempt) plan(ctx context.Context) (run.Outcome, error) {
	briefing, err := a.briefing(ctx)
	if err != nil {
		return nil, err
	}
	code := a.sharedCheckout(ctx)
	questions, risks, err := a.question(ctx, briefing, code)
	if err != nil {
		return nil, err
	}

	b, err := briefing.brief(instructions.Plan, nil)
	if err != nil {
		return nil, err
	}
	b.rules(a.run)
	b.data("The personas' questions", each(questions, func(i int, q run.Exchange) string {
		return fmt.Sprintf("%d. (%s) %s", i+1, q.AskedBy, q.Question)
	}))
	b.data("The risks that they would watch", bullets(risks))
	b.groundwork(a.run.Work)
	proposed := func(p planAnswer) spec.Spec {
		return spec.FromLists(p.Acceptance, p.Exclusions, a.programExists(briefing.trusted))
	}
	reply, _, err := ask(ctx, a, call[planAnswer]{brief: b, checkout: code, check: func(p planAnswer) error { return lintErrors(proposed(p)) }})
	if err = cmp.Or(err, reply.stop()); err != nil {
		return nil, err
	}

	for _, given := range reply.Answers {
		if i := given.Question - 1; 0 <= i && i < len(questions) {
			questions[i].AnsweredBy, questions[i].Answer = "planner", given.Answer
		}
	}
	written := a.issueSpec(briefing.trusted)
	frozen := adopt(adopt(run.Spec{}, written), proposed(reply))
	if frozen.OnBase = a.run.Work.Spec.OnBase; len(written.Criteria) == 0 {
		frozen.OnBase, err = a.criteriaOnBase(ctx, frozen)
	}
	plan := run.Plan{Title: reply.Title, Summary: reply.Summary, PRD: reply.PRD, Tasks: reply.Tasks, Changelog: reply.Changelog, Questions: questions}
	planned := run.Planned{Plan: plan, Spec: frozen}
	if asksNothing(frozen) { // a refactor may have no better, so a second such plan only gets the warning
		planned.Objection = HoldsAlready + " Add one that fails today, unless no behaviour is to change."
		planned.Spec.Warnings = append(planned.Spec.Warnings, HoldsAlready)
	}
	return planned, err
}

// groundwork gives the planner the research, and its own earlier plan with the objections to it.
func (b *brief) groundwork(work run.Work) {
	if work.Research != nil {
		b.data("What a researcher found", *work.Research)
	}
	if work.Plan == nil {
		return
	}
	b.note("An earlier plan", "It follows, with the objections to it. Any from maintainers are above.")
	b.plan(work)
	b.data("Its tasks", tasks(work.Plan.Tasks))
	if critique := work.PlanReview; critique != nil && !critique.Approve {
		b.data("The plan reviewer's objections", critique.Summary+"\n"+findings(critique.Findings))
	}
}

// question asks the personas, unless the task leaves them little to ask.
func (a *attempt) question(ctx context.Context, briefing briefing, code func(context.Context) (checkout, error)) (questions []run.Exchange, risks []string, err error) {
	if earlier := a.run.Work.Plan; earlier != nil {
		return slices.Clone(earlier.Questions), nil, nil
	}
	personas := a.run.Questioners(spec.Complete(a.run.Request.Body))
	replies, err := askPanel(ctx, a, personas, func(persona run.Persona) (call[questionAnswer], error) {
		b, err := briefing.brief(instructions.Question, &persona)
		return call[questionAnswer]{brief: b, checkout: code}, err
	})
	for i, reply := range replies {
		risks = append(risks, personas[i].Role+": "+reply.Summary)
		for _, question := range reply.Questions {
			questions = append(questions, run.Exchange{AskedBy: personas[i].Role, Question: question})
		}
	}
	return questions, risks, err
}
