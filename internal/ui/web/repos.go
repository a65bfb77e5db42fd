package web

import (
	"errors"
	"fmt"
	"slices"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/ui/report"
)

type reposPage struct {
	Repos   []store.Repository
	Install string // the App's page for adding more
}

// Ready counts those that have passed their check, with or without warnings.
func (p reposPage) Ready() (n int) {
	for _, r := range p.Repos {
		if r.Presence == run.Installed && r.Checkup != nil && !r.Checkup.Pending() && r.Checkup.Health() != checkup.Failed {
			n++
		}
	}
	return n
}

func (v visit) repos() (err error) {
	var p reposPage
	if p.Repos, err = v.Store.Repositories(v.ctx, v.Scope); err != nil {
		return err
	}
	if self, err := v.Requests.GitHub.Identity(v.ctx); err == nil {
		p.Install = self.Page + "/installations/new"
	}
	// Just after installing, the first of them are still to come.
	live := len(p.Repos) == 0 || slices.ContainsFunc(p.Repos, beingChecked)
	return show(v, "repos", frame{Title: "Repositories", Section: "repos", Live: live}, p)
}

func beingChecked(r store.Repository) bool { return r.Checkup != nil && r.Checkup.Pending() }

type repoPage struct {
	store.Repository
	Lessons []run.Memory
	Runs    []report.Row
}

// chosen narrows the visit to one repository.
func (v *visit) chosen(id string) ([]store.Repository, error) {
	if !v.Scope.Has(number(id)) {
		return nil, notices().NotFound
	}
	v.Scope = store.Only(number(id))
	repos, err := v.Store.Repositories(v.ctx, v.Scope)
	if err == nil && len(repos) == 0 {
		err = notices().NotFound
	}
	return repos, err
}

func (v visit) repo() error {
	repos, err := v.chosen(v.r.PathValue("id"))
	if err != nil {
		return err
	}
	p := repoPage{Repository: repos[0]}
	if p.Lessons, err = v.Store.Memories(v.ctx, p.ID, run.Lesson); err != nil {
		return err
	}
	if p.Runs, err = v.Runs(v.ctx, 0, groupSize); err != nil {
		return err
	}
	return show(v, "repo", frame{Title: p.String(), Section: "repos", Live: beingChecked(p.Repository)}, p)
}

// check asks for a checkup of one repository, or of all that the visitor can write to.
func (v visit) check() error {
	back := "/repos"
	repos, err := v.Store.Repositories(v.ctx, v.Scope)
	if id := v.r.PostFormValue("repo"); id != "" {
		back = fmt.Sprint("/repos/", number(id))
		repos, err = v.chosen(id)
	}
	for _, repo := range repos {
		err = errors.Join(err, v.Store.AskForCheckup(v.ctx, repo.ID))
	}
	if err != nil {
		return err
	}
	return redirect(v.w, v.r, back)
}
