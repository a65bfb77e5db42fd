package web

import (
	"encoding/json"
	"fmt"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/ui/report"
)

type backtestsPage struct {
	Backtests []report.RepoBacktest
	repoChoice
}

func (v visit) backtests() (err error) {
	var p backtestsPage
	if p.Backtests, err = v.Backtests(v.ctx); err != nil {
		return err
	}
	if p.Repos, err = v.installed(); err != nil {
		return err
	}
	f := frame{Title: "Backtests", Section: "backtests"}
	if len(p.Backtests) == 0 { // so that a first one shows by itself
		f.Live = seldom
	}
	return show(v, "backtests", f, p)
}

func (v visit) backtest() error {
	repos, err := v.chosen(v.r.PathValue("id"))
	if err != nil {
		return err
	}
	b, err := v.Backtest(v.ctx, repos[0].Repo, v.r.PathValue("key"))
	if err != nil {
		return err
	} else if b == nil {
		return notices().NotFound
	}
	return show(v, "backtest", frame{Title: "Backtest", Section: "backtests"}, *b)
}

// addBacktest takes the result of one that ran on another machine.
func (v visit) addBacktest() error {
	repos, err := v.chosen(v.r.PostFormValue("repo"))
	if err != nil {
		return err
	}
	file, _, err := v.r.FormFile("file")
	if err != nil {
		return notices().NoBacktest
	}
	defer file.Close()
	b := store.Backtest{RepoID: repos[0].ID}
	if json.NewDecoder(file).Decode(&b.Result) != nil || !b.Sound() {
		return notices().NoBacktest
	}
	if err := v.Store.SaveBacktest(v.ctx, b); err != nil {
		return err
	}
	return redirect(v.w, v.r, fmt.Sprintf("/backtests/%d/%s", b.RepoID, b.ID))
}
