package web

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/text/markup"
)

// repoChoice is a form's list of repositories.
type repoChoice struct {
	Repos  []store.Repository
	Chosen int64
}

// installed lists the visitor's repositories that Colony can work on.
func (v visit) installed() ([]store.Repository, error) {
	repos, err := v.Store.Repositories(v.ctx, v.Scope)
	return slices.DeleteFunc(repos, func(r store.Repository) bool { return r.Presence != run.Installed }), err
}

func (v visit) newTask() error {
	repos, err := v.installed()
	if err != nil {
		return err
	}
	return show(v, "task", frame{Title: "New task", Section: "runs"}, repoChoice{repos, number(v.r.FormValue("repo"))})
}

// startTask has an issue filed and built, and leads to its run.
func (v visit) startTask() error {
	repos, err := v.chosen(v.r.PostFormValue("repo"))
	if err != nil {
		return err
	}
	back := fmt.Sprint("/new?repo=", repos[0].ID)
	text, err := v.typed(back)
	if err != nil {
		return err
	}
	request := backlog.ExternalRequest{Key: v.key(), Body: v.Secrets.Redact(text), Via: v.Login + " on the dashboard"}
	first, _, _ := strings.Cut(strings.TrimSpace(markup.Visible(request.Body)), "\n")
	if request.Title = markup.Cut(markup.OneLine(strings.Trim(first, "# ")), 100); request.Title == "" {
		return notices().Empty.with("", back)
	}
	if err := v.Requests.File(v.ctx, repos[0].Repo, request); err != nil {
		return err
	}
	return v.awaitIntake("/", func(ctx context.Context) error {
		for ticks := time.Tick(50 * time.Millisecond); ; <-ticks {
			switch trace, err := v.Store.Trace(ctx, request.Key); {
			case err != nil:
				return err
			case trace.Failure != "":
				return notices().Declined.with(trace.Failure, back)
			case trace.Run != nil:
				return redirect(v.w, v.r, fmt.Sprint("/runs/", trace.Run.ID))
			}
		}
	})
}
