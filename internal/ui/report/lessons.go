package report

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
)

// Lesson is something that a repository's later runs are told.
type Lesson struct {
	ID     int64  `json:"id"`
	RepoID int64  `json:"-"`
	Repo   string `json:"repository"`
	run.Memory
}

// Lessons lists each repository's lessons and then its decisions, the newest first.
func (r Reader) Lessons(ctx context.Context) ([]Lesson, error) {
	repos, err := r.Store.Repositories(ctx, r.Scope)
	lessons := []Lesson{}
	for _, repo := range repos {
		for _, kind := range []run.MemoryKind{run.Lesson, run.PastVerdict} {
			memories, err := r.Store.Memories(ctx, repo.ID, kind)
			if err != nil {
				return nil, err
			}
			for _, m := range memories {
				m.Number = max(m.Number, 0)
				lessons = append(lessons, Lesson{m.ID, repo.ID, repo.String(), m})
			}
		}
	}
	return lessons, err
}

// Lesson finds one by its number, or returns a refusal.
func (r Reader) Lesson(ctx context.Context, id int64) (Lesson, error) {
	all, err := r.Lessons(ctx)
	if i := slices.IndexFunc(all, func(l Lesson) bool { return l.ID == id }); i >= 0 {
		return all[i], nil
	} else if err == nil {
		err = fault.Refusal(fmt.Sprint("there is no lesson ", id))
	}
	return Lesson{}, err
}

// LessonTable shows them.
func LessonTable(title string, lessons []Lesson) Table {
	t := newTable(title, "Number", "Where", "About", "Says")
	for _, l := range lessons {
		t.add(fmt.Sprint(l.ID), text(Row{Repo: l.Repo, Number: l.Number}.Subject()), text(strings.Join(l.Paths, " ")),
			text(l.Text))
	}
	return t
}
