package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

func init() {
	defined[run.ImplementPhase] = implement
	expects[implementAnswer]("implement")
}

const maxNote = 2000

type implementAnswer struct {
	Status    string `json:"status" enum:"done,question,blocked,needs_plan"`
	Summary   string `json:"summary" jsonschema:"What the prompt asks for there; or why you have stopped."`
	Notes     string `json:"notes,omitempty" jsonschema:"For whoever does the next task."`
	Title     string `json:"title,omitempty" jsonschema:"The pull request's title, if there is no plan."`
	Changelog string `json:"changelog,omitempty" jsonschema:"One sentence for users, if there is no plan."`
	descriptionAnswer
	learnAnswer
}

func (a implementAnswer) Standing() call.Progress {
	return call.Progress{Status: a.Status, Summary: a.Summary}
}

// implement has the builder do the next task of the plan, or the whole request if there is none.
func implement(ctx context.Context, a attempt) (run.Outcome, error) {
	tasks, notes := a.Run.Tasks(), a.Run.Work.Notes
	task, later := tasks[len(notes)], tasks[len(notes)+1:]
	p := a.prompts.New("implement")
	p.Plan()
	p.Rules()
	p.OwnWork(func() {
		p.Data("Tasks already done, with their notes", prompt.Numbered(notes, func(n int, note string) string {
			return fmt.Sprintf("%d. %s\n%s\n", n, tasks[n-1].Title, note)
		}))
	})
	p.Data("Tasks that come later", prompt.Lines(later, func(t run.Task) string { return "- " + t.Title }))
	if a.Run.Work.Plan == nil {
		p.Note("Your task", "All that the task above asks for.")
	} else {
		p.Data("Your task", task.Title+"\n\n"+task.Detail)
	}
	if a.Run.InSeries() {
		p.Note("Other tasks of this batch", "They come later, and are given your `notes`.")
	}
	if a.Run.MayAskForPlan() {
		p.Instruct("size-up")
	}
	askForLessons(a, p)
	if a.Run.Work.Plan != nil && len(later) == 0 {
		askForDescription(a, p)
	}

	var answer implementAnswer
	title := func() string {
		if a.Run.Work.Route != run.QuickRoute {
			return ""
		}
		return markup.Cut(markup.OneLine(answer.Title), maxTitle)
	}
	edit, err := a.agents.Edit(ctx, p, call.Editing{
		Answer: &answer, Draft: a.NextCommit(), Subject: func() string { return cmp.Or(title(), task.Title) },
		Check: func() error {
			if answer.Status == call.NeedsPlan && !a.Run.MayAskForPlan() {
				return errors.New("status cannot be needs_plan now: do the task, or say what stops you")
			}
			return nil
		},
	})
	edit.Note, edit.Lessons = markup.Cut(answer.Summary, maxNote), answer.wanted(a)
	done := run.Implemented{Edit: edit, ForLater: markup.Cut(strings.TrimSpace(answer.Notes), maxNote)}
	if a.Run.Work.Plan == nil { // so the note is the pull request's description
		done.Title, done.Changelog = title(), markup.Cut(markup.OneLine(answer.Changelog), 500)
	} else {
		done.Note = cmp.Or(done.ForLater, done.Note)
		done.Description = answer.description(a.Run, done.Edit)
	}
	return done, err
}
