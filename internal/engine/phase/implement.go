package phase

import (
	"cmp"
	"context"
	"fmt"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

func init() { defined[run.ImplementPhase] = implement }

const maxNote = 2000

type implementAnswer struct {
	call.Progress
	Notes string `json:"notes,omitempty" jsonschema:"For the agent that does the next task."`
}

// implement has a fresh agent do the next task of the plan.
func implement(ctx context.Context, a attempt) (run.Outcome, error) {
	tasks, notes := a.Run.Tasks(), a.Run.Work.Notes
	task, later := tasks[len(notes)], tasks[len(notes)+1:]
	p := a.prompts.New("implement")
	p.Plan()
	p.Rules()
	p.Data("Tasks already done, with their notes", prompt.Numbered(notes, func(n int, note string) string {
		return fmt.Sprintf("%d. %s\n%s\n", n, tasks[n-1].Title, note)
	}))
	p.Data("Tasks left to others", prompt.Lines(later, func(t run.Task) string { return "- " + t.Title }))
	p.Data("Your task", task.Title+"\n\n"+cmp.Or(task.Detail, "All that the issue asks for."))

	var answer implementAnswer
	edit, err := a.agents.Edit(ctx, p, &answer, a.NextCommit(), func() string { return task.Title })
	edit.Note = markup.Cut(cmp.Or(answer.Notes, answer.Summary), maxNote)
	return run.Implemented{Edit: edit}, err
}
