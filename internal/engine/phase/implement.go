package phase

import (
	"cmp"
	"context"
	"fmt"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const maxNote = 2000

// implement has a fresh agent do the next task of the plan.
func (a *attempt) implement(ctx context.Context) (run.Outcome, error) {
	b, err := a.soleBrief(ctx, instructions.Implement)
	if err != nil {
		return nil, err
	}
	all, notes := a.run.Tasks(), a.run.Work.Notes
	task := all[len(notes)]
	b.plan(a.run.Work)
	b.rules(a.run)
	b.data("Tasks already done, with their notes", each(notes, func(i int, note string) string {
		return fmt.Sprintf("%d. %s\n%s\n", i+1, all[i].Title, note)
	}))
	b.data("Tasks left to others", each(all[len(notes)+1:], func(_ int, later run.Task) string { return "- " + later.Title }))
	b.data("Your task", task.Title+"\n\n"+cmp.Or(task.Detail, "All that the issue asks for."))

	reply, edit, err := a.edit(ctx, b, a.draft(), func(editAnswer) string { return task.Title })
	edit.Note = markup.Cut(cmp.Or(reply.Notes, reply.Summary), maxNote)
	return run.Implemented{Edit: edit}, err
}
