package web

import (
	"errors"
	"fmt"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/ui/report"
)

// repository is one as a visitor is shown it.
type repository struct {
	store.Repository
	Archived bool
}

func (v visit) shown(r store.Repository) repository {
	return repository{r, slices.Contains(v.Archived, r.ID)}
}

// Works reports whether Colony can work on it.
func (r repository) Works() bool { return r.Presence == run.Installed && !r.Archived }

type reposPage struct {
	Repos   []repository
	Install string // the App's page for adding more
}

// Working counts those that Colony can work on.
func (p reposPage) Working() int { return len(collect.Filter(p.Repos, repository.Works)) }

// Ready counts those of them that have passed their last check, and a test in it.
func (p reposPage) Ready() int {
	return len(collect.Filter(p.Repos, func(r repository) bool {
		return r.Works() && r.Checkup != nil && r.Checkup.Ready()
	}))
}

func (v visit) repos() error {
	repos, err := v.Store.Repositories(v.ctx, v.Scope)
	if err != nil {
		return err
	}
	p, f := reposPage{}, frame{Title: "Repositories", Section: "repos"}
	for _, r := range repos {
		p.Repos = append(p.Repos, v.shown(r))
	}
	if self, err := v.Requests.GitHub.Identity(v.ctx); err == nil {
		p.Install = self.Page + "/installations/new"
	}
	// Just after installing, the first of them are still to come.
	if len(repos) == 0 || slices.ContainsFunc(repos, store.Repository.BeingChecked) {
		f.Live = often
	}
	return show(v, "repos", f, p)
}

type repoPage struct {
	Repo    repository
	Lessons []report.Lesson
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
	p := repoPage{Repo: v.shown(repos[0])}
	if p.Lessons, err = v.Lessons(v.ctx); err != nil {
		return err
	}
	p.Lessons = collect.Filter(p.Lessons, func(l report.Lesson) bool { return l.Kind == run.Lesson })
	if p.Runs, err = v.Find(v.ctx, report.Query{}, groupSize); err != nil {
		return err
	}
	f := frame{Title: p.Repo.String(), Section: "repos", Live: seldom}
	if p.Repo.BeingChecked() {
		f.Live = often
	}
	return show(v, "repo", f, p)
}

// forget removes a lesson. One that is gone already is as good.
func (v visit) forget() error {
	repos, err := v.chosen(v.r.PathValue("id"))
	if err == nil {
		err = v.Store.Forget(v.ctx, repos[0].ID, number(v.r.PostFormValue("lesson")))
	}
	if err != nil {
		return err
	}
	return redirect(v.w, v.r, fmt.Sprintf("/repos/%d#lessons", repos[0].ID))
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
