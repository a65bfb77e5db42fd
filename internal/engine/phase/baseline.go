package phase

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

// measureBase finds the results on the base commit of the gates that every change needs. The others wait for a change that needs them.
func (a *attempt) measureBase(ctx context.Context) error {
	work := &a.run.Work
	if a.run.Flow == run.MergeFlow && work.StartApproved {
		return nil
	}
	gates, err := a.gatesWhere(ctx, work.MergeBase, func(g evidence.Gate) bool { return len(g.Paths) == 0 })
	if err != nil {
		return err
	}
	if len(gates) == 0 && len(a.services()) > 0 { // so that one that cannot start is found before anything is spent
		gates = []evidence.Gate{{Name: "services", Command: "true"}}
	}
	results, err := a.firstBaseline(ctx, gates)
	work.Baseline = inBrief(results)
	return err
}

// firstBaseline is baseline for a run that is still being prepared.
func (a *attempt) firstBaseline(ctx context.Context, gates []evidence.Gate) ([]evidence.GateResult, error) {
	// The lock makes one setup at a time write the shared cache, and spares runs that start together the repeat.
	unlock, err := a.caches.Lock(ctx, a.change.Repo.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := a.warmCache(ctx); err != nil {
		return nil, err
	}
	return a.baseline(ctx, gates)
}

// baseline returns some gates' results on the base commit. If one cannot run there, nothing can be judged by it.
func (a *attempt) baseline(ctx context.Context, gates []evidence.Gate) ([]evidence.GateResult, error) {
	results, _, err := a.measure(ctx, a.run.Work.MergeBase, gates, nil)
	if err != nil {
		return nil, err
	}
	if len(results) > 0 && !results[0].Same(gates[0]) {
		return nil, a.setupFailure(results[0])
	}
	if i := slices.IndexFunc(results, couldNotRun); i >= 0 {
		return results, cannotRun(results[i])
	}
	return results, nil
}

// warmCache runs setup on the default branch's tip, once on each machine. That is the one time that a repository's
// code may reach any public host and write the shared cache. A pull request can choose any older commit for its base.
func (a *attempt) warmCache(ctx context.Context) (err error) {
	checks, trusted := a.run.Policy.Build, a.run.Work.Trusted
	mark, wanted := a.warmMark(), fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", trusted.Tree, checks.Setup, checks.Env, checks.Image)))
	if has, _ := os.ReadFile(mark); checks.Setup != "" && string(has) != wanted {
		if err := a.setUpTrusted(ctx); err != nil {
			return err
		}
		err = os.WriteFile(mark, []byte(wanted), 0o600)
	}
	return errors.Join(err, a.allowSetupHosts(ctx))
}

// warmMark is the file that says which setup has filled the shared cache.
func (a *attempt) warmMark() string { return a.sharedCache() + ".warm" }

func (a *attempt) setUpTrusted(ctx context.Context) error {
	c, err := a.freshCheckout(ctx, a.run.Work.Trusted)
	if err != nil {
		return err
	}
	shared := c
	shared.cache.Private = ""
	result, hosts, err := a.runSetup(ctx, shared, gateway.Access{Hosts: a.run.Policy.AllowedHosts, AnyPublicHost: true}, true)
	if err != nil {
		return err
	}
	// Also after a failure: what it did download is cached, so the next try will not ask those hosts.
	if err := errors.Join(a.Store.RememberHosts(ctx, a.change.Repo.ID, hosts), a.allowSetupHosts(ctx)); err != nil {
		return err
	}
	if result.Status != evidence.Passed {
		return a.setupFailure(result)
	}
	if a.run.Work.Granted {
		if result, _, err = a.runSetup(ctx, c, a.packageAccess(), false); err == nil && result.Status != evidence.Passed {
			return halt(run.NotReady, "`setup` gets the operator's credentials only on the default branch. It then runs again on each change without them, "+
				"and so must succeed from its cache, or from what it left. It does not.\n%s", showGate(result))
		}
	}
	a.setUpAlready = &c
	return err
}

func (a *attempt) setupFailure(result evidence.GateResult) error {
	if couldNotRun(result) {
		return cannotRun(result)
	}
	var without string
	switch work := a.run.Work; {
	case len(a.grants()) == 0:
	case work.Fork:
		without = ", without the operator's credentials, which a fork's run never gets"
	case !work.Granted:
		without = ", without the operator's credentials, which a public repository never gets"
	case work.MergeBase != work.Trusted:
		without = ". Only the default branch's setup gets the operator's credentials"
	}
	// Often a registry's bad moment, so it is the breaker's to judge.
	return fmt.Errorf("setup exited with code %d on the base commit%s\n%s", result.ExitCode, without, showGate(result))
}

func (a *attempt) allowSetupHosts(ctx context.Context) (err error) {
	a.run.Policy.SetupHosts, err = a.Store.SetupHosts(ctx, a.change.Repo.ID)
	return err
}

// make exits 2 whatever its recipe did.
var recipeCouldNotRun = regexp.MustCompile(`(?m)^g?make(\[\d+\])?: \*\*\* .*Error 12[67]$`)

func couldNotRun(r evidence.GateResult) bool {
	return !r.CouldRun() || r.ExitCode == killed || recipeCouldNotRun.MatchString(r.Excerpt)
}

func cannotRun(result evidence.GateResult) error {
	problem := "cannot run on the base commit. Give Colony's server what it needs, or change it in `.github/colony.yml`"
	if result.TimedOut {
		problem = "timed out on the base commit. Raise its `timeout`, or `timeouts.gate`, in `.github/colony.yml`"
	}
	return halt(run.NotReady, "`%s` %s.\n%s", result.Name, problem, showGate(result))
}

func showGate(result evidence.GateResult) string {
	return markup.Fence("$ "+result.Command+"\n"+result.Excerpt, "")
}

func inBrief(results []evidence.GateResult) []evidence.GateResult {
	brief := make([]evidence.GateResult, len(results))
	for i, result := range results {
		brief[i] = result.Brief()
	}
	return brief
}
