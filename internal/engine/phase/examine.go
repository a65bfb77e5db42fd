package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/words"
)

// Examine does all that prepare would for a build, and runs every gate. It calls no model, and changes nothing that a person sees.
// An outage or an interruption says nothing about the repository, so it is returned in place of a result.
func (p *Phases) Examine(ctx context.Context, repo run.Repo, request run.Request) (checkup.Report, error) {
	c := &examination{Report: checkup.Report{Subject: repo.String()}}
	a, err := p.begin(ctx, run.Change{Ref: run.Ref{Repo: repo}}, run.Run{Flow: run.GatesFlow, Phase: run.PreparePhase, Request: request})
	if !troubled(c, "repository", err) {
		defer a.end()
		a.examine(ctx, c)
		troubled(c, "repository", a.mirror.ReadFailure())
	}
	if err := cmp.Or(ctx.Err(), c.outage); err != nil {
		return checkup.Report{}, err
	}
	for i, note := range c.Notes {
		c.Notes[i].Detail = p.Text.Secrets.Redact(note.Detail)
	}
	c.At = time.Now()
	return c.Report, nil
}

// examination is a checkup that is under way.
type examination struct {
	checkup.Report
	outage error
}

// An installation is a Source whose owner grants Colony its permissions.
type installation interface {
	LackingPermissions(ctx context.Context, repo run.Repo) ([]string, error)
}

// fixes say what to do about a failure whose own words may not.
var fixes = map[string]string{
	"repository": "Check that the App is installed on it, and that it has a commit.",
	"settings":   "Mend .github/colony.yml on the default branch. `colony check` tries it in a checkout.",
	"agents":     "Install the program and set its key where Colony runs, or choose another runner in .github/colony.yml.",
	"rules":      "Give the App the permissions in app.yml.",
	"signing":    "Turn on web commit signing on the server, or let the App bypass that rule.",
	"lfs":        "Install git-lfs where Colony runs, and check that the objects have been pushed.",
	"setup":      "Install what it needs where Colony runs, or set setup, env or image in .github/colony.yml. For a private dependency, see COLONY_SETUP_SECRETS.",
}

// troubled notes an error, if there is one.
func troubled(c *examination, check string, err error) bool {
	if outage, ok := errors.AsType[*run.OutageError](err); ok {
		c.outage = outage
	} else if err != nil {
		c.Fail(check, strings.NewReplacer("```\n", "", "\n```", "").Replace(err.Error()), fixes[check])
	}
	return err != nil
}

func (a *attempt) examine(ctx context.Context, c *examination) {
	if a.examinePermissions(ctx, c); troubled(c, "settings", a.readSettings(ctx)) {
		return
	}
	branches, err := a.trust(ctx)
	if troubled(c, "repository", err) || troubled(c, "settings", a.standOnBase(branches)(ctx)) {
		return
	}
	work := &a.run.Work
	c.Pass("settings", "They are valid. Builds start from %s, at %.7s.", work.BaseBranch, work.MergeBase.SHA)
	if !troubled(c, "agents", a.checkRunners(ctx)) {
		agent := a.run.Policy.Agents[run.ImplementPhase]
		c.Pass("agents", "%s", strings.Join(strings.Fields(string(agent.Runner)+" "+agent.Version+" "+agent.Model), " "))
	}
	a.examineRules(ctx, c)
	a.examinePush(ctx, c, branches)
	if troubled(c, "repository", a.checkGrants(ctx)) || troubled(c, "lfs", a.findExtras(ctx)) {
		return
	}
	if a.examineExtras(ctx, c) {
		a.examineGates(ctx, c)
	}
}

func (a *attempt) examinePermissions(ctx context.Context, c *examination) {
	installed, ok := a.Source.(installation)
	if !ok {
		return
	}
	switch lacking, err := installed.LackingPermissions(ctx, a.change.Repo); {
	case troubled(c, "repository", err):
	case len(lacking) > 0:
		c.Fail("permissions", "The installation lacks "+strings.Join(lacking, ", ")+".",
			"Give the App the permissions in app.yml, and have an owner accept them for this installation.")
	default:
		c.Pass("permissions", "The installation has all of app.yml's.")
	}
}

func (a *attempt) examineRules(ctx context.Context, c *examination) {
	policy := a.run.Policy
	if policy.Convention.Signoff && !policy.Signoff {
		c.Warn("sign-off", "The repository asks for a DCO sign-off, and Colony's commits will have none.", "Set commit.signoff: true.")
	}
	rules, err := a.Signer.Rules(ctx, a.change.Repo, a.run.Work.BaseBranch)
	if troubled(c, "rules", err) {
		return
	}
	var demands []string
	if len(rules.Checks) > 0 {
		demands = append(demands, "the checks "+strings.Join(rules.Checks, ", "))
	}
	if rules.Approvals > 0 {
		demands = append(demands, words.Count(rules.Approvals, "approval"))
	}
	if rules.ResolveThreads {
		demands = append(demands, "resolved threads")
	}
	if rules.MergeQueue {
		demands = append(demands, "the merge queue")
	}
	if _, allowed := pr.MergeMethod(policy.Merge, []string{"squash", "merge", "rebase"}, rules); !allowed {
		c.Warn("rules", "The branch's rules do not allow merge.method.", "Choose one of "+strings.Join(rules.Methods, ", ")+".")
	} else {
		c.Pass("rules", "A merge needs %s.", cmp.Or(strings.Join(demands, "; "), "nothing that Colony can see"))
	}
	if !rules.Signatures {
		c.Pass("signing", "The rules do not ask for signed commits.")
	} else if !troubled(c, "signing", a.trySigning(ctx)) {
		c.Pass("signing", "The rules ask for signed commits, and GitHub signs Colony's.")
	}
}

// examinePush tries the rules on the branch of a made-up issue. Those on messages depend on the real one's title.
func (a *attempt) examinePush(ctx context.Context, c *examination, branches map[string]run.Commit) {
	sample := attempt{Phases: a.Phases, run: a.run, change: run.Change{Ref: run.Ref{Number: 1}}}
	push := pr.PlannedPush{Branch: sample.branchName(branches), Creates: true, Signed: true}
	rules, err := a.Signer.PushRules(ctx, a.change.Repo, push.Branch)
	if troubled(c, "rules", err) {
		return
	}
	if len(rules.AuthorEmails) > 0 {
		author, err := a.Source.Author(ctx, a.change.Repo)
		if push.Email = author.Email; troubled(c, "rules", err) {
			return
		}
	}
	rules.Messages = nil
	if obstacle := rules.Obstacle(push); obstacle != "" {
		c.Fail("push", obstacle, "No build starts until then.")
	}
}

// examineExtras reports whether a checkout can be made.
func (a *attempt) examineExtras(ctx context.Context, c *examination) bool {
	work := a.run.Work
	if len(a.grants()) > 0 && !work.Granted {
		c.Warn("credentials", "The repository is public, so its setup gets none of what the operator has granted.", "Make it private, or make its dependencies public.")
	}
	for _, s := range work.Submodules {
		if s.Problem == "" {
			c.Pass("submodule", "%s is fetched.", s.Path)
		} else {
			c.Warn("submodule", s.Path+" is left empty: "+s.Problem+".", "If the gates need it, keep it on this GitHub, and make it public or add it to COLONY_SETUP_REPOS.")
		}
	}
	if !work.LFS {
		return true
	}
	_, err := a.freshCheckout(ctx, work.MergeBase)
	if troubled(c, "lfs", err) {
		return false
	}
	c.Pass("lfs", "Its objects are fetched.")
	return true
}

func (a *attempt) examineGates(ctx context.Context, c *examination) {
	checks := a.run.Policy.Build
	gates, err := a.gatesFor(ctx, a.run.Work.MergeBase)
	var results []evidence.GateResult
	if err == nil {
		err = a.forgetResults(ctx)
	}
	if err == nil {
		results, err = a.firstBaseline(ctx, gates)
	}
	if len(results) == 0 && troubled(c, "setup", err) {
		return
	}
	if checks.Setup != "" {
		c.Pass("setup", "%s", checks.Setup)
	}
	if len(checks.Gates) == 0 {
		c.Warn("gates", "None is configured or detected, so nothing will build or test a change.", "Name them under gates in .github/colony.yml.")
	}
	for _, r := range append(results, notRun(checks.Gates, gates)...) {
		name, shown := "gate "+r.Name, fmt.Sprintf("%s%s: %s", r.Command, inFolder(r.Gate), r.Describe())
		switch r.Against(results).Status {
		case evidence.Passed:
			c.Pass(name, "%s, in %s", shown, r.Duration.Round(100*time.Millisecond))
		case evidence.LeftToCI:
			c.Pass(name, "%s", r.Describe())
		case evidence.Inherited:
			c.Warn(name, shown+"\n"+r.Excerpt, "Mend those tests. Until then Colony allows for them, and for no others.")
		default:
			c.Fail(name, shown+"\n"+r.Excerpt, gateFix(r))
		}
	}
	if slices.Sort(a.refused); len(a.refused) > 0 {
		c.Warn("network", "The sandbox refused "+strings.Join(slices.Compact(a.refused), ", ")+".", "If the gates need that, add it to network.allow.")
	}
}

// forgetResults has setup and the gates run again, here and in the next build. The machine may have changed since they last did.
func (a *attempt) forgetResults(ctx context.Context) error {
	return errors.Join(os.RemoveAll(a.warmMark()), a.Store.ForgetGateResults(ctx, a.change.Repo.ID))
}

func gateFix(r evidence.GateResult) string {
	switch {
	case r.TimedOut:
		return "Raise its timeout, or leave it to CI with `" + r.Name + ": ci`."
	case couldNotRun(r):
		return "Install what it needs where Colony runs, or change it under gates in .github/colony.yml. No build starts until then."
	}
	return "Mend it, or change or drop it under gates in .github/colony.yml. Until then, every pull request is a draft."
}
