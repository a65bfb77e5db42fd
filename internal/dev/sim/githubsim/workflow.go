package githubsim

import (
	"errors"
	"slices"
)

// Workflow is a workflow of GitHub Actions.
type Workflow struct {
	Name string
	Jobs []Job
	// NeedsApproval holds its runs for good, but for those of the default branch.
	NeedsApproval bool
	// OnReady runs it again for a draft that is marked ready. GitHub takes a moment
	// over that, so the run appears only at the next [Repo.RunCI].
	OnReady bool
}

// Job is a job with one step between its checkout and its cleanup.
type Job struct {
	Name   string
	Script string // for sh -e, at the root of the checkout; without one the job is skipped
	// SkipsDrafts skips it while its commit is the head of a draft.
	SkipsDrafts bool
}

type workflow struct {
	Workflow
	id   int64
	runs int
}

// EnableActions adds a workflow. It gets a run for the tip of the default
// branch, and for each commit that then becomes the head of a branch or a pull
// request. Runs wait for [Repo.RunCI].
func (r *Repo) EnableActions(w Workflow) error {
	_, err := r.server.tryAsPerson(func() error {
		r.workflows = append(r.workflows, &workflow{Workflow: w, id: r.server.nextID()})
		if head := r.side(r.defaultBranch); head.sha != "" {
			return r.triggerWorkflows(committer, "push", head)
		}
		return nil
	})
	return err
}

// triggerWorkflows starts each workflow that has not had that commit yet.
func (r *Repo) triggerWorkflows(actor, event string, head side) error {
	for _, w := range r.workflows {
		if slices.ContainsFunc(r.workflowRuns,
			func(run *workflowRun) bool { return run.workflow == w && run.head.sha == head.sha }) {
			continue
		}
		if err := r.startWorkflow(w, actor, event, head); err != nil {
			return err
		}
	}
	return nil
}

// triggerOnReady starts the runs that are owed to the pull requests that have been marked ready.
func (r *Repo) triggerOnReady() (err error) {
	for _, p := range filter(r.pulls(), func(p *pull) bool { return p.owedCI }) {
		p.owedCI = false
		for _, w := range filter(r.workflows, func(w *workflow) bool { return w.OnReady }) {
			err = errors.Join(err, r.startWorkflow(w, p.author, "pull_request", p.head))
		}
	}
	return err
}

func (r *Repo) startWorkflow(w *workflow, actor, event string, head side) error {
	commit, err := r.commitAt(head.sha)
	if err != nil {
		return err
	}
	w.runs++
	run := &workflowRun{
		repo: r, workflow: w, id: r.server.nextID(), suite: r.server.nextID(), number: w.runs, attempt: 1,
		actor: actor, event: event, head: head, commit: commit, created: r.server.now(),
	}
	r.workflowRuns = append(r.workflowRuns, run)
	if w.NeedsApproval && !head.is(r, r.defaultBranch) {
		run.status, run.conclusion = statusCompleted, actionRequired
	} else {
		run.queue(w.Jobs)
	}
	run.announce("requested")
	return nil
}
