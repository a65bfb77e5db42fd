package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/ui/report"
)

const groupSize, pageSize = 10, 50

func (v visit) overview() error {
	status, err := v.Status(v.ctx, groupSize)
	if err != nil {
		return err
	}
	return show(v, "overview", frame{Title: "Overview", Section: "overview", Live: often}, status)
}

// listing is one page of the runs that a query asks for.
type listing struct {
	report.Query
	Repos   []store.Repository
	Runs    []report.Row
	Older   *report.Query // the next page, if there is one
	Problem string
}

// These are the choices that the filters offer.

func (listing) Groups() []report.Group     { return report.NoStatus().Groups() }
func (listing) Outcomes() []report.Outcome { return report.Outcomes() }
func (listing) Causes() []run.Cause        { return message.Causes() }

// In is the same query on another tab.
func (l listing) In(group string) report.Query {
	l.Group, l.Before = group, ""
	return l.Query
}

// IsFiltered reports whether it asks for more than a tab and some words.
func (l listing) IsFiltered() bool {
	return l.In("") != report.Query{Words: l.Words}
}

func (v visit) runs() (err error) {
	l := listing{Query: report.ParseQuery(v.r.URL.Query())}
	if l.Repos, err = v.Store.Repositories(v.ctx, v.Scope); err != nil {
		return err
	}
	if number(l.Repo) == 0 { // as earlier links have it for all
		l.Repo = ""
	} else if _, err := v.chosen(l.Repo); err != nil {
		return err
	}
	f, status := frame{Title: "Runs", Section: "runs", Visitor: v.visitor, Live: seldom}, http.StatusOK
	size, stopped := pageSize, l.Group == report.NoStatus().NeedsPerson.Name
	if stopped {
		size = report.MostStopped
	}
	l.Runs, err = v.Find(v.ctx, l.Query, size+1)
	if refusal, ok := errors.AsType[fault.Refusal](err); ok {
		l.Problem, f.Live, status = string(refusal), 0, http.StatusBadRequest
	} else if err != nil {
		return err
	}
	if len(l.Runs) > size {
		l.Runs, l.Older = l.Runs[:size], new(l.Query)
		l.Older.Before = fmt.Sprint(l.Runs[size-1].ID)
	}
	if stopped {
		asks := func(r report.Row) bool { return r.State == run.Blocked && r.Result == run.AwaitsPerson }
		l.Runs = append(collect.Filter(l.Runs, asks), slices.DeleteFunc(l.Runs, asks)...)
	}
	return render(v.w, v.pages, status, "runs", f, l)
}
