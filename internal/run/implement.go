package run

import (
	"cmp"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Edits is what the agents that change files have left so far.
type Edits struct {
	Head     vcs.Commit `json:"head"`
	Notes    []string   `json:"notes"`               // from each finished task, for the calls that follow
	ForLater []string   `json:"for_later,omitempty"` // those of the notes that are for later builds too
	LeftOut  []string   `json:"left_out,omitempty"`  // ignored paths that they wrote to
	Guidance []string   `json:"guidance"`            // their edits to AGENTS.md, as patches, left out of the change
	Lessons  []Memory   `json:"lessons,omitempty"`   // kept for later runs once the work is delivered

	// Without a plan, the builder words these.
	Heading  string `json:"title,omitempty"`
	ForUsers string `json:"changelog,omitempty"`
}

// Edit is what an agent that changes files leaves.
type Edit struct {
	Head     vcs.Commit
	Note     string
	Guidance string   // its edit to AGENTS.md, as a patch
	LeftOut  []string // by it and the agents before it
	Lessons  []Memory

	Description Description // what is empty stays as it was
}

// Description is what a pull request says of its change.
type Description struct {
	Title string `json:"title"`
	Text  string `json:"text"`
}

// Describes reports whether the run keeps a pull request's description true.
func (r Run) Describes() bool { return r.Flow.OpensPull() || r.Work.Description != Description{} }

func (e Edit) apply(w *Work) {
	if e.Guidance != "" {
		w.Guidance = collect.Append(w.Guidance, e.Guidance)
	}
	if e.LeftOut != nil {
		w.LeftOut = e.LeftOut
	}
	w.Description = Description{
		cmp.Or(e.Description.Title, w.Description.Title), cmp.Or(e.Description.Text, w.Description.Text),
	}
	w.Lessons = collect.First(collect.Append(w.Lessons, e.Lessons...), maxLessons)
	// Even an unchanged tree is judged afresh: a gate may have been flaky, or a reply convincing.
	w.Head, w.Verification, w.Decision = e.Head, nil, nil
}

func implemented(r Run) *step {
	tasks, done := r.Tasks(), len(r.Work.Notes)
	switch {
	case !r.Policy.Phases.Implement:
		return finish(r.Phase, PlanOnly, "The settings turn implementing off, so the run ends here.")
	case done == len(tasks):
		return nil
	}
	if done > 0 && len(r.Work.Spec.Verification) > 0 {
		if next := all(verified, green)(r); next != nil {
			return next
		}
	}
	return enter(ImplementPhase, "Task %d of %d: %s", done+1, len(tasks), tasks[done].Title)
}

// Implemented is the outcome of implement, for one task.
type Implemented struct {
	Edit
	Title, Changelog string // empty where a plan has them
	ForLater         string
}

func (o Implemented) record(r *Run) {
	r.dealWith(Reply{Text: o.Note, Changed: true}, nil)
	o.apply(&r.Work)
	if o.ForLater != "" {
		r.Work.ForLater = collect.Append(r.Work.ForLater, o.ForLater)
	}
	r.Work.Heading, r.Work.ForUsers = o.Title, o.Changelog
	r.Work.Notes, r.Work.GateFixes = collect.Append(r.Work.Notes, o.Note), 0
}

// BetweenTasks reports whether there are tasks still to come, so that only the spec's verification commands apply.
func (r Run) BetweenTasks() bool {
	return !r.Work.AsIs && len(r.Work.Notes) < len(r.Tasks())
}

func changed(r Run) *step {
	if r.Work.Changed() {
		return nil
	}
	return finish(r.Phase, Empty, "The agent finished without changing anything.")
}

func hasChanged(r Run) bool { return r.Work.Changed() }
