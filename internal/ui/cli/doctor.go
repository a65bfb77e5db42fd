package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/admin"
	"colony.example/colony/internal/server/doctor"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/text/collect"
)

const outputEnds = 8

type doctorRun struct {
	terminal
	all, live, yes bool
	record         string
	checkups       []checkup.Report
}

func doctorCommand() *cobra.Command {
	e := &doctorRun{}
	cmd := newCommand("doctor [OWNER/REPO | FOLDER]...", func(ctx context.Context, args []string) error {
		if e.all && len(args) > 0 {
			return misuse{errors.New("give --all, or some repositories, but not both")}
		}
		if e.live && (len(args) != 1 || strings.Count(args[0], "/") != 1 || strings.HasPrefix(args[0], ".")) {
			return misuse{errors.New("--live takes one scratch repository, as OWNER/REPO")}
		} else if !e.live && e.record != "" {
			return misuse{errors.New("--record goes only with --live")}
		}
		return cmp.Or(e.examine(ctx, args), e.conclude())
	})
	e.addJSONFlag(cmd)
	cmd.Flags().BoolVar(&e.all, "all", false, "")
	cmd.Flags().BoolVar(&e.live, "live", false, "")
	cmd.Flags().StringVar(&e.record, "record", "", "")
	cmd.Flags().BoolVarP(&e.yes, "yes", "y", false, "")
	return cmd
}

func (e *doctorRun) examine(ctx context.Context, names []string) error {
	config, err := settings.FromEnvironment(os.Getenv)
	if err != nil {
		c := checkup.Report{Subject: "This machine", At: time.Now()}
		for line := range strings.Lines(err.Error()) {
			c.Add("environment-wrong", strings.TrimSpace(line))
		}
		e.show(c)
		return nil
	}
	if !e.all && len(names) == 0 {
		e.show(doctor.Machine(ctx, config))
		return nil
	}
	var onGitHub []string
	for _, name := range names {
		if !strings.HasPrefix(name, ".") && !filepath.IsAbs(name) && (strings.Count(name, "/") == 1 || !exists(name)) {
			onGitHub = append(onGitHub, name)
		} else if err := e.examineCheckout(ctx, config, name); err != nil {
			return err
		}
	}
	if e.all || len(onGitHub) > 0 {
		return e.examineRepos(ctx, config, onGitHub)
	}
	return nil
}

func (e *doctorRun) examineCheckout(ctx context.Context, config server.Config, dir string) error {
	checkout, err := local.Find(ctx, dir)
	if err != nil {
		return err
	}
	found, err := local.Examine(ctx, checkout, config)
	if err = cmp.Or(err, ctx.Err()); err == nil {
		e.show(found)
	}
	return err
}

func (e *doctorRun) examineRepos(ctx context.Context, config server.Config, names []string) (err error) {
	if config, err = config.WithStored(); err != nil {
		return err
	}
	console, err := admin.Attach(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, console.Close()) }()
	repos, err := e.findRepos(ctx, console, names)
	if err != nil || len(repos) == 0 {
		return err
	}
	inspector, err := doctor.Open(ctx, config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, inspector.Close()) }()
	if e.live {
		return e.tryLive(ctx, config, inspector, repos[0])
	}
	for _, repo := range repos {
		found, err := inspector.Examine(ctx, console.GitHub, repo)
		if err != nil {
			return err
		}
		e.show(found)
		if err := console.Store.SaveCheckup(ctx, repo, found); err != nil { // for the dashboard
			return err
		}
		if found.Health() == checkup.Failed { // or a build would trust what passed before
			if err := console.Store.ForgetGateResults(ctx, repo.ID); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *doctorRun) findRepos(ctx context.Context, console *admin.Client, names []string) ([]run.Repo, error) {
	var repos []run.Repo
	for _, name := range names {
		repo, err := console.Find(ctx, name)
		if refusal, ok := errors.AsType[fault.Refusal](err); ok {
			c := checkup.Report{Subject: name, At: time.Now()}
			c.Add("repository-unknown", refusal)
			e.show(c)
		} else if repos = append(repos, repo); err != nil {
			return nil, err
		}
	}
	if !e.all {
		return repos, nil
	}
	if err := console.SyncRepositories(ctx); err != nil {
		return nil, err
	}
	installed, err := console.Installed(ctx)
	for _, repo := range installed {
		repos = append(repos, repo.Repo)
	}
	if err == nil && len(repos) == 0 {
		err = errors.New("the App is installed on no repository: `colony doctor` says where to install it")
	}
	return repos, err
}

func (e *doctorRun) show(c checkup.Report) {
	if len(e.checkups) > 0 {
		e.print("")
	}
	e.checkups = append(e.checkups, c)
	e.tell("checkup", c)
}

// abridge keeps both ends of a long output, since some tools name the cause first, and some last.
func abridge(detail string) string {
	lines := strings.Split(strings.TrimSpace(detail), "\n")
	if len(lines) > 1+2*outputEnds {
		lines = slices.Replace(lines, 1+outputEnds, len(lines)-outputEnds, "…")
	}
	return strings.Join(lines, "\n      ")
}

func (e *doctorRun) conclude() error {
	broken := len(collect.Filter(e.checkups, func(c checkup.Report) bool { return c.Health() == checkup.Failed }))
	if len(e.checkups) > 1 {
		e.print("\n%d of %d are ready.", len(collect.Filter(e.checkups, checkup.Report.Ready)), len(e.checkups))
	}
	if err := e.result(append([]checkup.Report{}, e.checkups...)); err != nil || broken == 0 {
		return err
	}
	return errSaid
}
