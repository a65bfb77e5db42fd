package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
)

func init() {
	defined[run.PlanPhase] = plan
	expects[planAnswer]("plan")
	expects[questionAnswer]("question")
}

type questionAnswer struct {
	Summary   string   `json:"summary" jsonschema:"The one risk to watch."`
	Questions []string `json:"questions,omitempty" max:"10"`
}

type planAnswer struct {
	call.Progress
	Title string `json:"title,omitempty" jsonschema:"The pull request's title."`
	PRD   string `json:"prd,omitempty" jsonschema:"Markdown."`
	Tasks []struct {
		Title  string `json:"title" jsonschema:"The commit's subject."`
		Detail string `json:"detail,omitempty"`
	} `json:"tasks,omitempty" max:"20" jsonschema:"At least one when the status is done."`
	Acceptance []string `json:"acceptance,omitempty" max:"40"`
	Exclusions []string `json:"exclusions,omitempty" max:"40"`
	Changelog  string   `json:"changelog,omitempty" jsonschema:"One sentence for users."`
	Answers    []struct {
		Question int    `json:"question" jsonschema:"The question's number."`
		Answer   string `json:"answer"`
	} `json:"answers,omitempty" jsonschema:"One for each of the personas' questions."`
	Asked []struct {
		Role     string `json:"role"`
		Question string `json:"question"`
		Answer   string `json:"answer"`
	} `json:"asked,omitempty" max:"16" jsonschema:"Only if the prompt asks for it."`
}

// plan has the builder write one. On the full route, the personas first question the task.
func plan(ctx context.Context, a attempt) (run.Outcome, error) {
	questions, risks, err := question(ctx, a)
	if err != nil {
		return nil, err
	}
	p := a.prompts.New("plan")
	p.Rules()
	p.Data("The personas' questions", prompt.Numbered(questions, func(n int, q run.Exchange) string {
		return fmt.Sprintf("%d. (%s) %s", n, q.AskedBy, q.Question)
	}))
	p.Data("The risks that they would watch", prompt.Bullets(risks))
	forRecord := a.Run.Policy.Records.PRDs != "" && len(questions) == 0
	if !a.Run.Work.Full() || forRecord {
		p.Viewpoints("Viewpoints from which to question the task yourself", a.Run.Policy.Personas)
	}
	if forRecord {
		p.Note("For the record", "Put in `asked` the question that matters most from each viewpoint, with your answer.")
	}
	if a.Run.Work.Plan != nil {
		p.Note("An earlier plan", "It follows, with the objections to it. Any from maintainers are above.")
		p.Plan()
		p.Data("Its tasks", prompt.Tasks(a.Run.Work.Plan.Tasks))
		p.Objections("The plan reviewer's objections")
	}
	proposed := func(p planAnswer) spec.Spec { return spec.FromLists(p.Acceptance, p.Exclusions, a.Programs(ctx)) }
	answer, err := call.Ask(ctx, a.agents, p, func(p planAnswer) error { return cmp.Or(p.lintTasks(), proposed(p).Err()) })
	if err != nil {
		return nil, err
	}

	written := a.IssueSpec(ctx)
	frozen := spec.Freeze(written, proposed(answer))
	frozen.ByAgent = written.Unwritten()
	if frozen.OnBase = a.Run.Work.Spec.OnBase; len(written.Criteria) == 0 {
		frozen.OnBase, err = a.gates.CriteriaOnBase(ctx, frozen)
	}
	return run.Planned{Plan: answer.plan(questions), Spec: frozen}, err
}

// question returns what the personas ask of the task, or asked for an earlier plan.
func question(ctx context.Context, a attempt) (questions []run.Exchange, risks []string, err error) {
	if a.Run.Work.Plan != nil {
		questions = slices.Clone(a.Run.Work.Plan.Questions)
	}
	personas := a.Run.Questioners(spec.Complete(a.Run.Request.Body))
	answers, err := call.AskPanel(personas, func(persona run.Persona) (questionAnswer, error) {
		return call.Ask[questionAnswer](ctx, a.agents, a.prompts.As("question", persona), nil)
	})
	for i, answer := range answers {
		risks = append(risks, personas[i].Role+": "+answer.Summary)
		for _, question := range answer.Questions {
			questions = append(questions, run.Exchange{AskedBy: personas[i].Role, Question: question})
		}
	}
	return questions, risks, err
}

func (p planAnswer) lintTasks() error {
	titled := len(p.Tasks) > 0
	for _, task := range p.Tasks {
		titled = titled && strings.TrimSpace(task.Title) != ""
	}
	if p.Done() && !titled {
		return errors.New("a finished plan needs at least one task, and each task a title")
	}
	return nil
}

func (p planAnswer) plan(questions []run.Exchange) run.Plan {
	plan := run.Plan{Title: p.Title, Summary: p.Summary, PRD: p.PRD, Changelog: p.Changelog, Questions: questions}
	for _, task := range p.Tasks {
		plan.Tasks = append(plan.Tasks, run.Task(task))
	}
	for _, given := range p.Answers {
		if i := given.Question - 1; 0 <= i && i < len(questions) {
			questions[i].AnsweredBy, questions[i].Answer = "planner", given.Answer
		}
	}
	for _, own := range p.Asked {
		asked := func(e run.Exchange) bool { return e.Question == own.Question } // for an earlier plan
		plan.Questions = append(slices.DeleteFunc(plan.Questions, asked),
			run.Exchange{AskedBy: own.Role, Question: own.Question, AnsweredBy: "planner", Answer: own.Answer})
	}
	return plan
}
