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
	"strconv"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
)

// always lists the gates that every change needs. Others wait for a change that does.
func (r *Runner) always(ctx context.Context) ([]evidence.Gate, error) {
	gates, err := r.where(ctx, r.Run.Work.MergeBase, func(g evidence.Gate) bool { return len(g.Paths) == 0 })
	if len(gates) == 0 && len(r.Run.Policy.Build.Services) > 0 { // to find one that cannot start before anything is spent
		gates = []evidence.Gate{{Name: "services", Command: "true"}}
	}
	return gates, err
}

// Ready sets the default branch up, and notes the base commit's results. Where it would have to wait for them, and
// they were all green the last time that this machine measured them, it leaves them to MeasureBaseMeanwhile.
func (r *Runner) Ready(ctx context.Context) error {
	gates, err := r.always(ctx)
	if err != nil {
		return err
	}
	unknown := slices.ContainsFunc(gates, func(g evidence.Gate) bool {
		result, _ := r.known(ctx, r.Run.Work.MergeBase, g) // whoever measures it will meet the error
		return result == nil
	})
	if mark, _ := os.ReadFile(r.mark("ready")); unknown && string(mark) == r.readyMark() {
		return r.warmCache(ctx)
	}
	return r.MeasureBase(ctx)
}

// MeasureBase is Ready with nothing left for later.
func (r *Runner) MeasureBase(ctx context.Context) error {
	gates, err := r.always(ctx)
	if err != nil {
		return err
	}
	results, err := r.FirstBaseline(ctx, gates)
	r.Run.Work.Baseline = results.Brief()
	return err
}

// MeasureBaseMeanwhile measures the base commit beside an agent, if Ready has not. end waits for that, or stops it.
// What goes wrong is left for verify to meet.
func (r *Runner) MeasureBaseMeanwhile(ctx context.Context) (end func(wait bool)) {
	if r.Run.Work.Baseline != nil {
		return func(bool) {}
	}
	ctx, stop := context.WithCancel(ctx)
	log, change, copied := make(chan []byte, 1), r.Change, r.Run
	go func() {
		defer close(log)
		_ = panics.Catch(func() error {
			j, err := r.Begin(ctx, change, copied)
			if err != nil {
				return err
			}
			defer j.End()
			other := &Runner{Job: j}
			gates, err := other.always(ctx)
			if err == nil {
				_, err = other.Baseline(ctx, gates)
			}
			log <- j.Log
			return err
		})
	}()
	return func(wait bool) {
		defer stop()
		if !wait {
			stop()
		}
		r.Log = append(r.Log, <-log...)
	}
}

// FirstBaseline is Baseline for a run that is still being prepared.
func (r *Runner) FirstBaseline(ctx context.Context, gates []evidence.Gate) (evidence.Gates, error) {
	if err := r.warmCache(ctx); err != nil {
		return nil, err
	}
	return r.Baseline(ctx, gates)
}

// Baseline returns some gates' results on the base commit. If one cannot run there, nothing can be judged by it.
func (r *Runner) Baseline(ctx context.Context, gates []evidence.Gate) (evidence.Gates, error) {
	base := r.Run.Work.MergeBase
	id, _ := strconv.ParseInt(base.Tree[:15], 16, 64) // it is a hash
	unlock, err := r.Locks.Baselines.Lock(ctx, id)    // which spares runs that start together the repeat
	if err != nil {
		return nil, err
	}
	defer unlock()
	results, _, err := r.measure(ctx, base, gates, nil, base == r.Run.Work.Trusted)
	if err == nil {
		err = r.noteReadiness(results)
	}
	if err != nil {
		return nil, err
	}
	return r.ifAllRan(results, gates)
}

func (r *Runner) ifAllRan(results evidence.Gates, gates []evidence.Gate) (evidence.Gates, error) {
	if len(results) > 0 && !results[0].Same(gates[0]) {
		return nil, r.setupFailure(results[0])
	}
	if i := slices.IndexFunc(results, CouldNotRun); i >= 0 {
		return results, r.cannotRun(results[i])
	}
	return results, nil
}

// mark is a file that says something of the shared cache.
func (r *Runner) mark(name string) string { return checkout.SharedCache(r.Job) + "." + name }

// readyMark stands for all but the code that bears on whether the gates can run.
func (r *Runner) readyMark() string {
	key := r.key(vcs.Commit{}, evidence.Gate{})
	return key.Digest() + fmt.Sprintf(" %x", sha256.Sum256(fmt.Append(nil, key.Checks.Gates)))
}

func (r *Runner) noteReadiness(results evidence.Gates) error {
	if slices.ContainsFunc(results, func(g evidence.GateResult) bool { return g.Status != evidence.Passed }) {
		return os.RemoveAll(r.mark("ready"))
	}
	if mark, _ := os.ReadFile(r.mark("ready")); len(results) == 0 || string(mark) == r.readyMark() {
		return nil
	}
	return os.WriteFile(r.mark("ready"), []byte(r.readyMark()), 0o600)
}

// warmCache runs setup on the default branch's tip, once on each machine for what it reads. That is the one time that
// a repository's code may reach any public host. A pull request can choose any older commit for its base.
func (r *Runner) warmCache(ctx context.Context) error {
	build := r.Run.Policy.Build
	if build.Setup == "" {
		return r.allowSetupHosts(ctx)
	}
	unlock, err := r.Locks.Setup.Lock(ctx, r.Repo.ID)
	if err != nil {
		return err
	}
	defer unlock()
	inputs := fmt.Appendf(nil, "%q%q%q%q%q", r.Run.Work.Trusted.Tree, build.Setup, build.Env, build.Image, build.Tools)
	wanted := fmt.Appendf(nil, "%x", sha256.Sum256(inputs))
	has, missing := os.ReadFile(r.mark("warm"))
	warm := bytes.Equal(has, wanted)
	if checkout.Templated(r.Job) {
		warm = missing == nil && checkout.HasTrusted(ctx, r.Job)
	}
	if !warm {
		c, err := checkout.SetUpTrusted(ctx, r.Job, func(c *checkout.Checkout) error { return r.setUpTrusted(ctx, c) })
		if err != nil {
			return err
		}
		r.setUpAlready = c
		if err := os.WriteFile(r.mark("warm"), wanted, 0o600); err != nil {
			return err
		}
	}
	return r.allowSetupHosts(ctx)
}

func (r *Runner) setUpTrusted(ctx context.Context, c *checkout.Checkout) error {
	private, anywhere := c.Cache.Private, gateway.Access{Hosts: r.Run.Policy.AllowedHosts, AnyPublicHost: true}
	c.Cache.Private = ""
	result, hosts, err := c.RunSetup(ctx, anywhere, r.Run.Work.Granted)
	if c.Cache.Private = private; err != nil {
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
	return err
}

func (r *Runner) allowSetupHosts(ctx context.Context) (err error) {
	r.Run.Policy.SetupHosts, err = r.Store.SetupHosts(ctx, r.Repo.ID)
	return err
}

func (r *Runner) setupFailure(result evidence.GateResult) error {
	if CouldNotRun(result) {
		return r.cannotRun(result)
	}
	var without string
	switch work := r.Run.Work; {
	case len(r.RepoGrants()) == 0:
	case r.Run.Phase == run.ProposePhase:
		without = ", without the operator's credentials, which an agent's command never gets"
	case work.Fork:
		without = ", without the operator's credentials, which a fork's run never gets"
	case !work.Granted:
		without = ", without the operator's credentials, which a public repository never gets"
	case work.MergeBase != work.Trusted:
		without = ". Only the default branch's setup gets the operator's credentials"
	}
	err := fmt.Errorf("setup exited with code %d on the base commit%s\n%s", result.ExitCode, without, show(result))
	// A registry's bad moment is the breaker's to wait out. Any other failure gets one more try.
	if outage().MatchString(result.Excerpt) || r.Run.Streak.Failures == 0 && !r.trying && r.Run.ID != 0 {
		return err
	}
	return job.Halt(run.NotReady, "The repository's %v%s", err, r.advice())
}

// make exits 2 whatever its recipe did.
var recipeCouldNotRun = regexp.MustCompile(`(?m)^g?make(\[\d+\])?: \*\*\* .*Error 12[67]$`)

// CouldNotRun reports whether a result is about the machine, and not the code.
func CouldNotRun(r evidence.GateResult) bool {
	return !r.CouldRun() || r.ExitCode == checkout.Killed || recipeCouldNotRun.MatchString(r.Excerpt)
}

var outage = language.AnyOf(`(?m)%s`, func(l *language.Language) []string { return l.Outage })

// advice follows the output of a command that cannot run.
func (r *Runner) advice() (text string) {
	for _, lack := range r.Run.Policy.Build.Lacking() {
		text += "\nIt asks for " + lack + "."
	}
	if !r.trying && r.Run.ID != 0 && r.Run.Request.Local == nil {
		text += "\n`/colony onboard` on an issue has an agent look for settings that work."
	} else if !r.trying && r.Run.ID != 0 {
		text += "\n`colony init --agent` has an agent look for settings that work."
	}
	return text
}

func (r *Runner) cannotRun(result evidence.GateResult) error {
	problem := "cannot run on the base commit. Give Colony's server what it needs, or change it"
	if result.TimedOut {
		problem = "timed out on the base commit. Raise its `timeout`, or `timeouts.gate`,"
	}
	return job.Halt(run.NotReady, "`%s` %s in `.github/colony.yml`.\n%s%s",
		result.Name, problem, show(result), r.advice())
}

func show(result evidence.GateResult) string {
	return markup.Fence("$ "+result.Command+"\n"+result.Excerpt, "")
}
