package gates

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/toolchain"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// settledFor is how long a gate that could not run is left to CI before it is tried again.
const settledFor = 24 * time.Hour

const fails = "it fails on the base commit here: "

// A settlement is the build that has been found to work on this machine.
type settlement struct {
	Key   string
	Tree  string // the base commit's, if a failure there has had a say, since the next may be repaired
	At    time.Time
	Build evidence.Build
}

// Settle gives the run the first of some builds that works on its base commit, or else the last. A workflow is written
// for another machine, so only running it shows which of its steps can be gates here.
func (r *Runner) Settle(ctx context.Context, candidates []evidence.Build) error {
	mark, base := r.mark("settled"), ""
	if work := r.Run.Work; work.MergeBase != work.Trusted && len(candidates) > 1 {
		mark, base = r.mark("settled-aside"), work.MergeBase.Tree
	}
	key := fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, candidates, base, r.reach())))
	var s settlement
	if text, _ := os.ReadFile(mark); json.Unmarshal(text, &s) == nil && s.Key == key &&
		r.Clock.Since(s.At) < settledFor && (s.Tree == "" || s.Tree == r.Run.Work.MergeBase.Tree) {
		r.Run.Policy.Build = s.Build
		return nil
	}
	if err := r.choose(ctx, candidates, r.FirstBaseline); err != nil {
		return err
	}
	s = settlement{Key: key, At: r.Clock.Now(), Build: r.Run.Policy.Build}
	if slices.ContainsFunc(s.Build.LeftToCI, func(o evidence.Omission) bool { return strings.HasPrefix(o.Why, fails) }) {
		s.Tree = r.Run.Work.MergeBase.Tree
	}
	text, err := json.Marshal(s)
	return errors.Join(err, os.WriteFile(mark, text, 0o600))
}

// A measurer runs gates. Where one cannot run, it halts.
type measurer func(context.Context, []evidence.Gate) (evidence.Gates, error)

func (r *Runner) choose(ctx context.Context, candidates []evidence.Build, measure measurer) error {
	var setbacks []evidence.Omission
	for i, candidate := range candidates {
		r.Run.Policy.Build, r.setUpAlready = candidate, nil
		if err := toolchain.Choose(ctx, r.Job); err != nil {
			return err
		}
		if i == len(candidates)-1 {
			break
		}
		setback, err := r.tryBuild(ctx, measure)
		if err != nil {
			return err
		} else if setback == nil {
			break
		}
		setbacks = append(setbacks, collect.Without(setback, setbacks, evidence.Omission.String)...)
	}
	build := &r.Run.Policy.Build
	build.LeftToCI = slices.Concat(setbacks, collect.Without(build.LeftToCI, setbacks, evidence.Omission.String))
	return nil
}

// tryBuild leaves to CI those of the workflows' gates that can judge nothing here. If the setup fails, or no test
// remains, it says what went wrong instead.
func (r *Runner) tryBuild(ctx context.Context, measure measurer) (setback []evidence.Omission, err error) {
	r.trying = true
	defer func() { r.trying = false }()
	build := &r.Run.Policy.Build
	gates, err := r.where(ctx, r.Run.Work.MergeBase,
		func(g evidence.Gate) bool { return g.Job != "" || len(g.Paths) == 0 })
	if err != nil {
		return nil, err
	}
	results, err := measure(ctx, gates)
	if exit, ok := errors.AsType[job.Exit](err); ok && len(results) == 0 {
		what := "The workflows' setup"
		if build.Image != "" {
			what = "The image " + build.Image
		}
		halt, _ := exit.Outcome.(run.Halted)
		return []evidence.Omission{{What: what, Why: fails + gist(markup.Unfence(halt.Reason))}}, nil
	} else if err != nil && !ok {
		return nil, err
	}
	var left []evidence.Omission
	tests, usable, unbuilt := 0, 0, collect.Set{}
	for _, result := range results {
		useless := CouldNotRun(result) || result.Against(results).Status == evidence.Unverified
		why := fails + gist(result.Excerpt)
		if CouldNotRun(result) {
			why = "it cannot run here: " + gist(result.Excerpt)
		}
		if unbuilt[result.Job] && result.Tests == nil && (useless || proof.RunsTests(result.Gate)) {
			useless, why = true, "it follows a step that fails" // with nothing built, a runner may find no test, and pass
		}
		if useless && result.Job != "" && result.MayLeaveFiles() {
			unbuilt.Add(result.Job)
		}
		if proof.RunsTests(result.Gate) && result.Job+result.Manifest != "" {
			if tests++; !useless {
				usable++
			}
		}
		if useless && result.Job != "" {
			build.Gates = collect.Filter(build.Gates, func(g evidence.Gate) bool { return !g.Same(result.Gate) })
			left = append(left, evidence.Omission{
				What: result.Job + ", " + markup.Cut(markup.OneLine(result.Command), 80),
				Why:  why,
			})
		}
	}
	if tests > 0 && usable == 0 {
		return append([]evidence.Omission{}, left...), nil
	}
	build.LeftToCI = slices.Concat(left, build.LeftToCI)
	return nil, nil
}

var complaint = regexp.MustCompile(
	`(?i)^([^$].*)?(not found|no such|error\b|cannot|could not|refused|denied|\.\w+:\d+)`)

// gist is the line of an output that is likeliest to say what went wrong.
func gist(output string) string {
	lines := collect.Filter(strings.Split(output, "\n"), func(line string) bool { return strings.TrimSpace(line) != "" })
	if len(lines) == 0 {
		return "it printed nothing"
	}
	i := slices.IndexFunc(lines, complaint.MatchString)
	if i < 0 {
		i = len(lines) - 1
	}
	return markup.Cut(strings.TrimSuffix(markup.OneLine(lines[i]), "."), 160)
}
