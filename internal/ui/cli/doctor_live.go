package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/doctor"
)

func (e *doctorRun) tryLive(ctx context.Context, config server.Config, d *doctor.Doctor, repo run.Repo) error {
	live, err := d.BeginLive(ctx, config, repo)
	if err != nil {
		return err
	}
	defer live.End()
	e.secrets = config.Secrets()
	plan := struct {
		Repo   run.Repo
		Agents []run.Agent
		Cap    money.Amount
	}{repo, live.Agents(), doctor.LiveCap}
	if e.tell("live-plan", plan); e.json {
		fmt.Fprint(os.Stderr, output("live-plan", plan))
	}
	if !e.yes && e.interactive() {
		if err := e.consent(ctx, "Go on?", false); err != nil {
			return err
		}
	}
	if e.record != "" { // a wrong path should not cost a second try
		if err := os.WriteFile(e.record, nil, 0o600); err != nil {
			return err
		}
	}
	e.print("")
	live.OnNote = func(note checkup.Note) { e.tell("note", note) }
	live.Run(ctx)
	if e.checkups = append(e.checkups, live.Report); ctx.Err() == nil {
		e.print("")
		e.tell("verdict", live.Report)
	}
	return cmp.Or(e.save(&live.Record), ctx.Err())
}

func (e *doctorRun) save(record *doctor.Record) error {
	if e.record == "" {
		return nil
	}
	content, err := json.MarshalIndent(struct {
		Version string `json:"version"`
		System  string `json:"system"`
		*doctor.Record
	}{version(), runtime.GOOS + "/" + runtime.GOARCH, record}, "", "  ")
	if err = cmp.Or(err, os.WriteFile(e.record, []byte(e.secrets.Redact(string(content))+"\n"), 0o600)); err == nil {
		e.print("The record is in %s. Secrets are masked, but it names the repository: read it before you send it.", e.record)
	}
	return err
}
