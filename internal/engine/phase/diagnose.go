package phase

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"colony.example/colony/internal/check/cilog"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

const machinery = "CI's own machinery failed: "

func init() {
	defined[run.DiagnosePhase] = diagnose
	expects[diagnoseAnswer]("diagnose")
}

type diagnoseAnswer struct {
	Cause   string `json:"cause" enum:"code,flaky,infrastructure"`
	Summary string `json:"summary"`
}

// diagnose finds whom to blame for red CI, by the cheapest means first: the
// base branch's results, then the logs, and only then an agent. Off the full route, that is the builder, as it
// sets about the fix.
func diagnose(ctx context.Context, a attempt) (run.Outcome, error) {
	failures, err := ownFailures(ctx, a)
	if err != nil {
		return nil, err
	}
	logs, err := readLogs(ctx, a.Job, failures)
	if err != nil {
		return nil, err
	}
	if logs.infrastructure != "" {
		return nil, rerun(ctx, a, failures, machinery+logs.infrastructure)
	}

	found := run.Diagnosis{Failures: failures, Excerpts: logs.excerpts}
	if !a.Run.Work.Full() {
		return run.Diagnosed{Diagnosis: found}, nil
	}

	p := a.prompts.New("diagnose")
	p.Change(ctx)
	p.Data("The failures", logs.excerpts)
	p.Files = append(p.Files, logs.files...)
	answer, err := call.Ask[diagnoseAnswer](ctx, a.agents, p, nil)
	if err == nil && (answer.Cause != "flaky" || !failures.Repeated()) {
		err = rerunUnlessCode(ctx, a, failures, answer)
	}
	found.Summary = answer.Summary
	return run.Diagnosed{Diagnosis: found}, err
}

func rerunUnlessCode(ctx context.Context, a attempt, failures ci.Checks, answer diagnoseAnswer) error {
	switch answer.Cause {
	case "infrastructure":
		return rerun(ctx, a, failures, machinery+answer.Summary)
	case "flaky":
		return rerun(ctx, a, failures, "The failure looks flaky: "+answer.Summary)
	}
	return nil
}

// ownFailures returns the failed checks that are about code, and that are not the base branch's fault.
func ownFailures(ctx context.Context, a attempt) (ci.Checks, error) {
	work := a.Run.Work
	onHead, err := a.Target.CI(ctx, a.Repo, work.Start.SHA)
	if err != nil {
		return nil, err
	}
	failures := onHead.AboutCode(a.Run.Policy.CI).Culprits()
	if len(failures) == 0 {
		return nil, job.Conclude(run.NothingToDo, "Nothing that code can fix is red on %.7s.", work.Start.SHA)
	}

	branches, err := a.Mirror.Branches(ctx)
	if err != nil {
		return nil, err
	}
	tip := branches[work.BaseBranch]
	onTip, err := a.Target.CI(ctx, a.Repo, tip.SHA)
	onBase := onTip
	if err == nil && tip != work.MergeBase {
		onBase, err = a.Target.CI(ctx, a.Repo, work.MergeBase.SHA)
	}
	tooNew := len(onTip.In(ci.Pending)) > 0 // to say, so ask where the branch left it
	unfixed := collect.Filter(failures, func(c ci.Check) bool { return !onBase.Fails(c) || !onTip.Passes(c) })
	own := collect.Filter(unfixed, func(c ci.Check) bool { return !onTip.Fails(c) && (!tooNew || !onBase.Fails(c)) })
	switch {
	case err != nil || len(own) > 0:
		return own, err
	case len(unfixed) == 0:
		return nil, job.Conclude(run.Impossible, "What is red here was red on `%s` too, and has been fixed there: %s. "+
			"`/colony sync` brings that in.", work.BaseBranch, failures.Names())
	}
	return nil, job.Conclude(run.Impossible, "What is red here is red on `%s` too: %s. Fix it there, then `/colony sync`.",
		work.BaseBranch, unfixed.Names())
}

// rerun runs the failed jobs again, once, and ends the run. GitHub counts the attempts, so it can be repeated.
func rerun(ctx context.Context, a attempt, failures ci.Checks, why string) error {
	conclude := func(cause run.Cause, text string) error { return job.Conclude(cause, "%s\n\n%s", why, text) }
	var workflows []int64
	for _, c := range failures {
		switch {
		case c.Kind != ci.JobCheck:
			return conclude(run.Impossible, "Colony cannot run "+c.Name+" again.")
		case c.Attempt > 1:
			return conclude(run.Impossible, "The jobs have been run again once already.")
		case !c.Finished:
			return conclude(run.NothingToDo, "The workflow is still running. Colony will look again when it ends.")
		case !slices.Contains(workflows, c.Workflow):
			workflows = append(workflows, c.Workflow)
		}
	}
	if err := a.BeginWrite(ctx, ""); err != nil {
		return err
	}
	for _, workflow := range workflows {
		if err := a.Target.RerunFailedJobs(ctx, a.Repo, workflow); err != nil {
			return err
		}
	}
	return conclude(run.Rerun, "Colony has started the failed jobs again.")
}

const (
	maxExcerpts = 50_000 // bytes, for all failures together
	maxFailures = 12     // that are read; the rest are named
	maxLog      = 1 << 30
)

// ciLogs is what failed checks have to say for themselves.
type ciLogs struct {
	excerpts       string
	files          []job.File
	infrastructure string // set when that is plainly the cause of every failure
}

func readLogs(ctx context.Context, j *job.Job, failures ci.Checks) (logs ciLogs, err error) {
	dir, err := j.Folder("logs")
	if err != nil {
		return logs, err
	}
	read := collect.First(failures, maxFailures)
	share, allInfrastructure := (maxExcerpts-1100)/len(read)-300, true
	if unread := failures[len(read):]; len(unread) > 0 { // one of which may be the code's fault
		logs.excerpts, allInfrastructure = "Also red, and not read: "+markup.Cut(unread.Names(), 1000)+"\n\n", false
	}
	for i, check := range read {
		digest, heading := cilog.Digest{Excerpt: check.Summary}, markup.Cut(check.Name, 200)
		if check.Kind == ci.JobCheck {
			log := job.File{Name: fmt.Sprintf("ci-%d.log", i+1), Path: filepath.Join(dir, fmt.Sprint(i))}
			var found bool
			if digest, found, err = readLog(ctx, j, check.ID, log.Path, share); found {
				logs.files, heading = append(logs.files, log), heading+" (all of it is in ~/"+log.Name+")"
			} else {
				digest.Excerpt, check.Kind = "Its log is missing: it has expired.", ci.AppCheck
			}
		}
		if err == nil && check.Kind == ci.AppCheck {
			var notes string
			notes, err = j.Target.Annotations(ctx, j.Repo, check.ID)
			digest.Excerpt = notes + digest.Excerpt
		}
		if err != nil {
			return logs, err
		}
		logs.excerpts += fmt.Sprintf("=== %s\n%s\n\n", heading, markup.Cut(j.Redact(digest.Excerpt), share))
		logs.infrastructure, allInfrastructure = digest.Infrastructure, allInfrastructure && digest.Infrastructure != ""
	}
	if !allInfrastructure {
		logs.infrastructure = ""
	}
	return logs, nil
}

// readLog streams a CI job's log to a file, digesting it on the way.
func readLog(
	ctx context.Context, j *job.Job, id int64, path string, limit int,
) (digest cilog.Digest, found bool, _ error) {
	log, err := j.Target.JobLog(ctx, j.Repo, id)
	if err != nil || log == nil {
		return digest, false, err
	}
	defer log.Close()
	out, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return digest, false, err
	}
	digest, err = cilog.Read(io.LimitReader(log, maxLog), out, limit)
	return digest, true, errors.Join(err, out.Close())
}
