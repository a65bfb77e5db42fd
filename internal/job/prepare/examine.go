package prepare

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/push"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

// Examine does all that Run would for a build, and runs every gate. It calls no model, and changes nothing that
// a person sees. An outage or an interruption says nothing about the repository, so it is returned as an error.
func Examine(ctx context.Context, t *job.Tools, repo run.Repo, request run.Request) (checkup.Report, error) {
	e := &examination{Report: checkup.Report{Subject: repo.String()}}
	r := run.Run{Flow: run.GatesFlow, Phase: run.PreparePhase, Request: request}
	if j, err := t.Begin(ctx, run.Change{Ref: run.Ref{Repo: repo}}, r); !e.failed("repository", err) {
		defer j.End()
		p, end := begin(ctx, j)
		defer end()
		e.preparation = p
		e.examine(ctx)
		e.failed("repository", e.Mirror.ReadFailure())
	}
	if err := cmp.Or(ctx.Err(), e.outage); err != nil {
		return checkup.Report{}, err
	}
	for i, note := range e.Notes {
		e.Notes[i].Detail = t.Text.Secrets.Redact(note.Detail)
	}
	e.At = time.Now()
	return e.Report, nil
}

// examination is a checkup that is under way.
type examination struct {
	*preparation
	checkup.Report
	outage error
}

// failed notes an error, if there is one.
func (e *examination) failed(note string, err error) bool {
	if outage, ok := errors.AsType[*fault.Outage](err); ok {
		e.outage = outage
	} else if err != nil {
		e.Add(note, markup.Unfence(err.Error()))
	}
	return err != nil
}

func (e *examination) examine(ctx context.Context) {
	switch lacking, err := e.Target.LackingPermissions(ctx, e.Repo); {
	case e.failed("repository", err):
	case len(lacking) > 0:
		e.Add("permissions-lacking", strings.Join(lacking, ", "))
	case e.Repo.Installation != 0:
		e.Add("permissions-ok")
	}
	if e.failed("settings", e.readSettings(ctx)) || e.failed("repository", e.trust(ctx)) ||
		e.failed("settings", e.standOnBase(ctx)) {
		return
	}
	e.Add("settings-ok", e.Run.Work.BaseBranch, e.Run.Work.MergeBase.SHA[:7])
	if !e.failed("agents", call.CheckRunners(ctx, e.Job)) {
		e.Add("agents-ok", e.Run.Policy.Agents[run.ImplementPhase].Describe())
	}
	e.rules(ctx)
	e.push(ctx)
	if !e.failed("repository", e.checkGrants(ctx)) && !e.failed("lfs", checkout.FindExtras(ctx, e.Job)) && e.extras(ctx) {
		e.runGates(ctx)
	}
}

func (e *examination) rules(ctx context.Context) {
	if e.Run.Policy.Convention.Signoff && !e.Run.Policy.Signoff {
		e.Add("sign-off-missing")
	}
	rules, err := e.Target.Rules(ctx, e.Repo, e.Run.Work.BaseBranch)
	if e.failed("rules", err) {
		return
	}
	var demands []string
	demand := func(made bool, what string) {
		if made {
			demands = append(demands, what)
		}
	}
	demand(len(rules.Checks) > 0, "the checks "+strings.Join(rules.Checks, ", "))
	demand(rules.Approvals > 0, words.Count(rules.Approvals, "approval"))
	demand(rules.ResolveThreads, "resolved threads")
	demand(rules.MergeQueue, "the merge queue")
	if _, allowed := pr.MergeMethod(e.Run.Policy.Merge, []string{"squash", "merge", "rebase"}, rules); !allowed {
		e.Add("merge-method-refused", strings.Join(rules.Methods, ", "))
	} else {
		e.Add("rules-ok", cmp.Or(strings.Join(demands, "; "), "nothing that Colony can see"))
	}
	if !rules.Signatures {
		e.Add("signing-needless")
	} else if !e.failed("signing", push.TrySigning(ctx, e.Job)) {
		e.Add("signing-ok")
	}
}

// push tries the rules on the branch of a made-up issue. Those on messages depend on the real one's title.
func (e *examination) push(ctx context.Context) {
	sample := &job.Job{Run: e.Run, Change: run.Change{Ref: run.Ref{Number: 1}}}
	planned := pr.PlannedPush{Branch: naming.Branch(sample, e.branches), Creates: true, Signed: true}
	rules, err := e.Target.PushRules(ctx, e.Repo, planned.Branch)
	if err == nil && len(rules.AuthorEmails) > 0 {
		var author vcs.Author
		author, err = e.Target.Author(ctx, e.Repo)
		planned.Email = author.Email
	}
	rules.Messages = nil
	if obstacle := rules.Obstacle(planned); !e.failed("rules", err) && obstacle != "" {
		e.Add("push-refused", obstacle)
	}
}

// extras reports whether a checkout can be made.
func (e *examination) extras(ctx context.Context) bool {
	if len(e.RepoGrants()) > 0 && !e.Run.Work.Granted {
		e.Add("credentials-withheld")
	}
	for _, s := range e.Run.Work.Submodules {
		if s.Problem == "" {
			e.Add("submodule-ok", s.Path)
		} else {
			e.Add("submodule-empty", s.Path, s.Problem)
		}
	}
	if e.Run.Work.LFS {
		if _, err := checkout.Fresh(ctx, e.Job, e.Run.Work.MergeBase); e.failed("lfs", err) {
			return false
		}
		e.Add("lfs-ok")
	}
	return true
}

func (e *examination) runGates(ctx context.Context) {
	var results evidence.Gates
	// The machine may have changed since they last ran.
	if e.failed("repository", e.gates.Forget(ctx)) || e.failed("setup", e.settle(ctx)) {
		return
	}
	build := e.Run.Policy.Build
	for _, t := range build.Tools {
		if t.Problem != "" {
			e.Add("tool-lacking", t.Name, t.Describe())
		} else if t.Found != "" {
			e.Add("tool-ok", t.Name, t.Describe())
		}
	}
	wanted, err := e.gates.For(ctx, e.Run.Work.MergeBase)
	if err == nil {
		results, err = e.gates.FirstBaseline(ctx, wanted)
	}
	if len(results) == 0 && e.failed("setup", err) {
		return
	}
	if build.Setup != "" {
		e.Add("setup-ok", build.Setup)
	}
	if len(build.Gates) == 0 {
		e.Add("gates-none")
	} else if !slices.ContainsFunc(results, hasPassingTest) {
		e.Add("tests-none")
	}
	for _, r := range append(results, evidence.NotRun(build.Gates, wanted)...) {
		shown := r.Invocation() + ": " + r.Describe()
		if r.Status != evidence.Passed {
			shown += ", from " + r.Source()
		}
		switch status := r.Against(results).Status; {
		case status == evidence.Passed:
			e.Add("gate-ok", r.Name, shown, r.Duration.Round(100*time.Millisecond), r.Source())
		case status == evidence.LeftToCI:
			e.Add("gate-left-to-ci", r.Name, r.Describe())
		case status == evidence.Inherited:
			e.Add("gate-inherited", r.Name, shown, r.Excerpt)
		case r.TimedOut:
			e.Add("gate-timed-out", r.Name, shown, r.Excerpt)
		case gates.CouldNotRun(r):
			e.Add("gate-unrunnable", r.Name, shown, r.Excerpt)
		default:
			e.Add("gate-red", r.Name, shown, r.Excerpt)
		}
	}
	if len(build.LeftToCI) > 0 {
		e.Add("left-to-ci", strings.Join(collect.Texts(build.LeftToCI, evidence.Omission.String), "\n"))
	}
	if slices.Sort(e.Refused); len(e.Refused) > 0 {
		e.Add("hosts-refused", strings.Join(slices.Compact(e.Refused), ", "))
	}
}

// hasPassingTest takes the word of a test command whose output Colony cannot count.
func hasPassingTest(r evidence.GateResult) bool {
	if r.Tests != nil {
		return r.Tests.Passed > 0
	}
	return r.Status == evidence.Passed && proof.RunsTests(r.Gate)
}
