package phase

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/checkup"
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
	"colony.example/colony/internal/text/words"
)

// Examine does all that prepare would for a build, and runs every gate. It calls no model, and changes nothing that
// a person sees. An outage or an interruption says nothing about the repository, so it is returned as an error.
func (p *Phases) Examine(ctx context.Context, repo run.Repo, request run.Request) (checkup.Report, error) {
	e := &examination{report: checkup.Report{Subject: repo.String()}}
	r := run.Run{Flow: run.GatesFlow, Phase: run.PreparePhase, Request: request}
	var err error
	if e.attempt, err = p.begin(ctx, run.Change{Ref: run.Ref{Repo: repo}}, r); !e.failed("repository", err) {
		defer e.End()
		e.examine(ctx)
		e.failed("repository", e.Mirror.ReadFailure())
	}
	if err := cmp.Or(ctx.Err(), e.outage); err != nil {
		return checkup.Report{}, err
	}
	for i, note := range e.report.Notes {
		e.report.Notes[i].Detail = p.Text.Secrets.Redact(note.Detail)
	}
	e.report.At = time.Now()
	return e.report, nil
}

// examination is a checkup that is under way.
type examination struct {
	preparation
	report checkup.Report
	outage error
}

// remedies say what to do about a failure whose own words may not.
var remedies = map[string]string{
	"repository": "Check that the App is installed on it, and that it has a commit.",
	"settings":   "Correct .github/colony.yml on the default branch. `colony check` tries it in a checkout.",
	"agents": "Install the program and set its key where Colony runs, " +
		"or choose another runner in .github/colony.yml.",
	"rules":   "Give the App the permissions in app.yml.",
	"signing": "Turn on web commit signing on the server, or let the App bypass that rule.",
	"lfs":     "Install git-lfs where Colony runs, and check that the objects have been pushed.",
	"setup": "Install what it needs where Colony runs, or set setup, env or image in .github/colony.yml. " +
		"For a private dependency, see COLONY_SETUP_SECRETS.",
}

// failed notes an error, if there is one.
func (e *examination) failed(check string, err error) bool {
	if outage, ok := errors.AsType[*fault.Outage](err); ok {
		e.outage = outage
	} else if err != nil {
		e.report.Fail(check, strings.NewReplacer("```\n", "", "\n```", "").Replace(err.Error()), remedies[check])
	}
	return err != nil
}

func (e *examination) examine(ctx context.Context) {
	switch lacking, err := e.Target.LackingPermissions(ctx, e.Repo); {
	case e.failed("repository", err):
	case len(lacking) > 0:
		e.report.Fail("permissions", "The installation lacks "+strings.Join(lacking, ", ")+".",
			"Give the App the permissions in app.yml, and have an owner accept them for this installation.")
	case e.Repo.Installation != 0:
		e.report.Pass("permissions", "The installation has all of app.yml's.")
	}
	if e.failed("settings", e.readSettings(ctx)) || e.failed("repository", e.trust(ctx)) ||
		e.failed("settings", e.standOnBase(ctx)) {
		return
	}
	e.report.Pass("settings", "They are valid. Builds start from %s, at %.7s.", e.Run.Work.BaseBranch,
		e.Run.Work.MergeBase.SHA)
	if !e.failed("agents", call.CheckRunners(ctx, e.Job)) {
		e.report.Pass("agents", "%s", e.Run.Policy.Agents[run.ImplementPhase].Describe())
	}
	e.rules(ctx)
	e.push(ctx)
	if !e.failed("repository", e.checkGrants(ctx)) && !e.failed("lfs", checkout.FindExtras(ctx, e.Job)) && e.extras(ctx) {
		e.runGates(ctx)
	}
}

func (e *examination) rules(ctx context.Context) {
	if e.Run.Policy.Convention.Signoff && !e.Run.Policy.Signoff {
		e.report.Warn("sign-off", "The repository asks for a DCO sign-off, and Colony's commits will have none.",
			"Set commit.signoff: true.")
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
		e.report.Warn("rules", "The branch's rules do not allow merge.method.",
			"Choose one of "+strings.Join(rules.Methods, ", ")+".")
	} else {
		e.report.Pass("rules", "A merge needs %s.", cmp.Or(strings.Join(demands, "; "), "nothing that Colony can see"))
	}
	if !rules.Signatures {
		e.report.Pass("signing", "The rules do not ask for signed commits.")
	} else if !e.failed("signing", push.TrySigning(ctx, e.Job)) {
		e.report.Pass("signing", "The rules ask for signed commits, and GitHub signs Colony's.")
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
		e.report.Fail("push", obstacle, "No build starts until then.")
	}
}

// extras reports whether a checkout can be made.
func (e *examination) extras(ctx context.Context) bool {
	if len(e.RepoGrants()) > 0 && !e.Run.Work.Granted {
		e.report.Warn("credentials", "The repository is public, so its setup gets none of what the operator has granted.",
			"Make it private, or make its dependencies public.")
	}
	for _, s := range e.Run.Work.Submodules {
		if s.Problem == "" {
			e.report.Pass("submodule", "%s is fetched.", s.Path)
		} else {
			e.report.Warn("submodule", s.Path+" is left empty: "+s.Problem+".",
				"If the gates need it, keep it on this GitHub, and make it public or add it to COLONY_SETUP_REPOS.")
		}
	}
	if e.Run.Work.LFS {
		if _, err := checkout.Fresh(ctx, e.Job, e.Run.Work.MergeBase); e.failed("lfs", err) {
			return false
		}
		e.report.Pass("lfs", "Its objects are fetched.")
	}
	return true
}

func (e *examination) runGates(ctx context.Context) {
	var results evidence.Gates
	build := e.Run.Policy.Build
	wanted, err := e.gates.For(ctx, e.Run.Work.MergeBase)
	if err = cmp.Or(err, e.gates.Forget(ctx)); err == nil { // the machine may have changed since they last ran
		results, err = e.gates.FirstBaseline(ctx, wanted)
	}
	if len(results) == 0 && e.failed("setup", err) {
		return
	}
	if build.Setup != "" {
		e.report.Pass("setup", "%s", build.Setup)
	}
	if len(build.Gates) == 0 {
		e.report.Warn("gates", "None is configured or detected, so nothing will build or test a change.",
			"Name them under gates in .github/colony.yml.")
	}
	for _, r := range append(results, evidence.NotRun(build.Gates, wanted)...) {
		name, shown := "gate "+r.Name, r.Invocation()+": "+r.Describe()
		switch r.Against(results).Status {
		case evidence.Passed:
			e.report.Pass(name, "%s, in %s", shown, r.Duration.Round(100*time.Millisecond))
		case evidence.LeftToCI:
			e.report.Pass(name, "%s", r.Describe())
		case evidence.Inherited:
			e.report.Warn(name, shown+"\n"+r.Excerpt,
				"Repair those tests. Until then Colony allows for them, and for no others.")
		default:
			e.report.Fail(name, shown+"\n"+r.Excerpt, gateRemedy(r))
		}
	}
	if slices.Sort(e.Refused); len(e.Refused) > 0 {
		e.report.Warn("network", "The sandbox refused "+strings.Join(slices.Compact(e.Refused), ", ")+".",
			"If the gates need that, add it to network.allow.")
	}
}

func gateRemedy(r evidence.GateResult) string {
	switch {
	case r.TimedOut:
		return "Raise its timeout, or leave it to CI with `" + r.Name + ": ci`."
	case gates.CouldNotRun(r):
		return "Install what it needs where Colony runs, or change it under gates in .github/colony.yml. " +
			"No build starts until then."
	}
	return "Repair it, or change or drop it under gates in .github/colony.yml. Until then, every pull request is a draft."
}
