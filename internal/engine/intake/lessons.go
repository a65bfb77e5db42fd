package intake

import (
	"context"
	"fmt"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// lessons lists the repository's lessons and decisions, or forgets one.
func (r request) lessons(ctx context.Context) (decision, error) {
	lessons, err := r.Store.Memories(ctx, r.Repo.ID, run.Lesson)
	if err != nil {
		return nil, err
	}
	decisions, err := r.Store.Memories(ctx, r.Repo.ID, run.PastVerdict)
	if err != nil || r.Command.Verb == command.Lessons {
		return always(r.accept(r.Messages.Lessons(slices.Concat(lessons, decisions)))), err
	}
	id := r.Command.Lesson
	var next store.Next
	switch meant := func(m run.Memory) bool { return m.ID == id }; {
	case slices.ContainsFunc(lessons, meant):
		next = r.accept(fmt.Sprintf("Lesson %d is deleted, and will not be learnt again.", id))
	case slices.ContainsFunc(decisions, meant):
		next = r.accept(fmt.Sprintf("Decision %d is deleted.", id))
	default:
		return r.refuse("This repository has no lesson %d. `/colony lessons` lists them.", id), nil
	}
	next.Forget = id
	return always(next), nil
}
