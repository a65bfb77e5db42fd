package web

import (
	"net/url"
	"strconv"

	"colony.example/colony/internal/ui/report"
)

const groupSize, pageSize = 10, 50

func (v visit) overview() error {
	status, err := v.Status(v.r.Context(), groupSize)
	if err != nil {
		return err
	}
	return show(v, "overview", frame{Title: "Overview", Section: "overview", Live: true}, status)
}

// listing is one page of runs.
type listing struct {
	Group  string
	Groups []report.Group
	Repo   int64
	Name   string // of that repository
	Runs   []report.Row
	Older  string // the next page, if there is one
}

func (v visit) runs() (err error) {
	l := listing{Group: v.r.FormValue("group"), Groups: report.NoStatus().Groups(), Repo: number(v.r.FormValue("repo"))}
	if l.Repo != 0 {
		repos, err := v.chosen(v.r.FormValue("repo"))
		if err != nil {
			return err
		}
		l.Name = repos[0].String()
	}
	l.Runs, err = v.Runs(v.r.Context(), number(v.r.FormValue("before")), pageSize+1, report.StatesOf(l.Group)...)
	if err != nil {
		return err
	}
	if len(l.Runs) > pageSize {
		l.Runs = l.Runs[:pageSize]
		l.Older = "/runs?" + url.Values{
			"group": {l.Group}, "repo": {v.r.FormValue("repo")}, "before": {strconv.FormatInt(l.Runs[pageSize-1].ID, 10)},
		}.Encode()
	}
	return show(v, "runs", frame{Title: "Runs", Section: "runs"}, l)
}
