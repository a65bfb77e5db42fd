package gates

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

// MeasureBase notes the base commit's results for the gates that every change needs.
// Others wait for a change that does.
func (r *Runner) MeasureBase(ctx context.Context) error {
	gates, err := r.where(ctx, r.Run.Work.MergeBase, func(g evidence.Gate) bool { return len(g.Paths) == 0 })
	if err != nil {
		return err
	}
	if len(gates) == 0 && len(r.Run.Policy.Build.Services) > 0 { // to find one that cannot start before anything is spent
		gates = []evidence.Gate{{Name: "services", Command: "true"}}
	}
	results, err := r.FirstBaseline(ctx, gates)
	r.Run.Work.Baseline = results.Brief()
	return err
}

// FirstBaseline is Baseline for a run that is still being prepared.
func (r *Runner) FirstBaseline(ctx context.Context, gates []evidence.Gate) (evidence.Gates, error) {
	// The lock makes one setup at a time write the shared cache, and spares runs that start together the repeat.
	unlock, err := r.CacheLocks.Lock(ctx, r.Repo.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := r.warmCache(ctx); err != nil {
		return nil, err
	}
	return r.Baseline(ctx, gates)
}

// Baseline returns some gates' results on the base commit. If one cannot run there, nothing can be judged by it.
func (r *Runner) Baseline(ctx context.Context, gates []evidence.Gate) (evidence.Gates, error) {
	results, _, err := r.Measure(ctx, r.Run.Work.MergeBase, gates, nil)
	if err != nil {
		return nil, err
	}
	if len(results) > 0 && !results[0].Same(gates[0]) {
		return nil, r.setupFailure(results[0])
	}
	if i := slices.IndexFunc(results, CouldNotRun); i >= 0 {
		return results, cannotRun(results[i])
	}
	return results, nil
}

// warmCache runs setup on the default branch's tip, once on each machine. That is the one time that a repository's
// code may reach any public host and write the shared cache. A pull request can choose any older commit for its base.
func (r *Runner) warmCache(ctx context.Context) (err error) {
	build := r.Run.Policy.Build
	inputs := fmt.Appendf(nil, "%q%q%q%q", r.Run.Work.Trusted.Tree, build.Setup, build.Env, build.Image)
	wanted := fmt.Appendf(nil, "%x", sha256.Sum256(inputs))
	if has, _ := os.ReadFile(r.warmMark()); build.Setup != "" && !bytes.Equal(has, wanted) {
		if err := r.setUpTrusted(ctx); err != nil {
			return err
		}
		err = os.WriteFile(r.warmMark(), wanted, 0o600)
	}
	return errors.Join(err, r.allowSetupHosts(ctx))
}

// warmMark is the file that says which setup has filled the shared cache.
func (r *Runner) warmMark() string { return checkout.SharedCache(r.Job) + ".warm" }

func (r *Runner) setUpTrusted(ctx context.Context) error {
	c, err := checkout.Fresh(ctx, r.Job, r.Run.Work.Trusted)
	if err != nil {
		return err
	}
	shared, anywhere := c, gateway.Access{Hosts: r.Run.Policy.AllowedHosts, AnyPublicHost: true}
	shared.Cache.Private = ""
	result, hosts, err := shared.RunSetup(ctx, anywhere, r.Run.Work.Granted)
	if err != nil {
		return err
	}
	// Also after a failure: what it did download is cached, so the next try will not ask those hosts.
	if err := errors.Join(r.Store.RememberHosts(ctx, r.Repo.ID, hosts), r.allowSetupHosts(ctx)); err != nil {
		return err
	}
	if result.Status != evidence.Passed {
		return r.setupFailure(result)
	}
	if r.Run.Work.Granted {
		if result, _, err = c.RunSetup(ctx, r.PackageAccess(), false); err == nil && result.Status != evidence.Passed {
			return job.Halt(run.NotReady, "`setup` gets the operator's credentials only on the default branch. "+
				"It then runs again on each change without them, and so must succeed from its cache, "+
				"or from what it left. It does not.\n%s", show(result))
		}
	}
	r.setUpAlready = &c
	return err
}

func (r *Runner) allowSetupHosts(ctx context.Context) (err error) {
	r.Run.Policy.SetupHosts, err = r.Store.SetupHosts(ctx, r.Repo.ID)
	return err
}

func (r *Runner) setupFailure(result evidence.GateResult) error {
	if CouldNotRun(result) {
		return cannotRun(result)
	}
	var without string
	switch work := r.Run.Work; {
	case len(r.RepoGrants()) == 0:
	case work.Fork:
		without = ", without the operator's credentials, which a fork's run never gets"
	case !work.Granted:
		without = ", without the operator's credentials, which a public repository never gets"
	case work.MergeBase != work.Trusted:
		without = ". Only the default branch's setup gets the operator's credentials"
	}
	// Often a registry's bad moment, so it is the breaker's to judge.
	return fmt.Errorf("setup exited with code %d on the base commit%s\n%s", result.ExitCode, without, show(result))
}

// make exits 2 whatever its recipe did.
var recipeCouldNotRun = regexp.MustCompile(`(?m)^g?make(\[\d+\])?: \*\*\* .*Error 12[67]$`)

// CouldNotRun reports whether a result is about the machine, and not the code.
func CouldNotRun(r evidence.GateResult) bool {
	return !r.CouldRun() || r.ExitCode == checkout.Killed || recipeCouldNotRun.MatchString(r.Excerpt)
}

func cannotRun(result evidence.GateResult) error {
	problem := "cannot run on the base commit. Give Colony's server what it needs, or change it"
	if result.TimedOut {
		problem = "timed out on the base commit. Raise its `timeout`, or `timeouts.gate`,"
	}
	return job.Halt(run.NotReady, "`%s` %s in `.github/colony.yml`.\n%s", result.Name, problem, show(result))
}

func show(result evidence.GateResult) string {
	return markup.Fence("$ "+result.Command+"\n"+result.Excerpt, "")
}
