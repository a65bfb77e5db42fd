package run

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

func TestTheFirstRouteAndItsReason(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Run)
		route  Route
		why    string
		phase  Phase
	}{
		"by default":      {func(*Run) {}, QuickRoute, "starts at once", ImplementPhase},
		"route: full":     {func(r *Run) { r.Policy.Route = FullRoute }, FullRoute, "`route: full`", PlanPhase},
		"route: planned":  {func(r *Run) { r.Policy.Route = PlannedRoute }, PlannedRoute, "`route`", PlanPhase},
		"route: quick":    {func(r *Run) { r.Policy.Route = QuickRoute }, QuickRoute, "`route: quick`", ImplementPhase},
		"phases.plan":     {func(r *Run) { r.Policy.Phases.PlanAlways = true }, PlannedRoute, "`phases.plan`", PlanPhase},
		"a stored policy": {func(r *Run) { r.Policy.Route = "" }, "", "", PlanPhase},
		"/colony plan":    {func(r *Run) { r.Request.Approval = true }, PlannedRoute, "asked for", PlanPhase},
		"plan_approval":   {func(r *Run) { r.Policy.PlanApproval = true }, PlannedRoute, "`plan_approval`", PlanPhase},
		"prds_dir":        {func(r *Run) { r.Policy.Records.PRDs = "docs" }, PlannedRoute, "`prds_dir`", PlanPhase},
		"tasks_dir":       {func(r *Run) { r.Policy.Records.Tasks = "docs" }, PlannedRoute, "`tasks_dir`", PlanPhase},
		"no implementing": {func(r *Run) { r.Policy.Phases.Implement = false }, PlannedRoute, "implement`", PlanPhase},
		"research":        {func(r *Run) { r.Policy.Phases.Research = true }, PlannedRoute, "research`", ResearchPhase},
		"no planning":     {func(r *Run) { r.Policy.Phases.Plan = false }, QuickRoute, "turned off", ImplementPhase},
		"--until plan": {
			func(r *Run) { r.Request.Local = &OnCheckout{Until: PlanPhase} }, PlannedRoute, "asked", PlanPhase,
		},
		"a revision": {func(r *Run) { r.Flow = ReviseFlow }, QuickRoute, "pull request", FixPhase},
	} {
		t.Run(name, func(t *testing.T) {
			r := Run{Flow: BuildFlow, State: Running, Phase: PreparePhase}
			r.Policy = Policy{Route: AutoRoute, Phases: Switches{Plan: true, Implement: true}}
			c.change(&r)
			r = r.Advance(Prepared{Policy: r.Policy, Informed: Informed{Base: onBase}}).Run
			if r.Work.Route != c.route || !strings.Contains(r.Work.RouteWhy, c.why) || r.Phase != c.phase {
				t.Errorf("it takes %+v, to %s", r.Work.Routing, r.Phase)
			}
		})
	}
}

func TestOnlyALargeOrRiskyChangeGetsThePanel(t *testing.T) {
	quick, planned := Work{Routing: Routing{Route: QuickRoute}}, Work{Routing: Routing{Route: PlannedRoute}}
	merge, weakened := quick, quick
	merge.Incoming, merge.Conflicts = vcs.Commit{SHA: "main"}, []string{"a.go", "b.go", "c.go"}
	weakened.Verification = &evidence.Verification{Violations: []evidence.Violation{{Guard: evidence.TamperGuard}}}
	in := func(lines int, paths string) DiffSize { return DiffSize{Paths: strings.Fields(paths), Lines: lines} }
	const one = "neither large nor risky"
	for name, c := range map[string]struct {
		work Work
		diff DiffSize
		why  string
	}{
		"400 lines":                   {quick, in(400, "a.go"), one},
		"401 lines":                   {quick, in(401, "a.go"), "is large"},
		"a lock file's lines":         {quick, DiffSize{Paths: []string{"a.go", "go.sum"}, Lines: 900, Generated: 800}, one},
		"sixteen files":               {quick, in(16, strings.Repeat("a.go ", 16)), "is large"},
		"long prose":                  {quick, in(900, "docs/security.md"), one},
		"one line of a login":         {quick, in(1, "a.go web/LoginForm.tsx"), "touches web/LoginForm.tsx"},
		"a migration":                 {quick, in(1, "db/migrations/7.sql"), "touches db/migrations/7.sql"},
		"a like word":                 {quick, in(1, "blog/author.go oracle.go"), one},
		"a weakened check":            {weakened, in(1, "a_test.go"), "weakens a check"},
		"a plan":                      {planned, in(11, "a.go"), "needed a plan"},
		"a plan that came to little":  {planned, in(10, "a.go"), one},
		"a merge into a large change": {merge, in(5000, "auth.go"), one},
	} {
		r := Run{Work: c.work, Policy: Policy{Personas: []Persona{{Reviewer: true}, {Reviewer: true}}}}
		if panel, why := r.Panel(c.diff); !strings.Contains(why, c.why) || (len(panel) == 1) != (c.why == one) {
			t.Errorf("%s gets %d reviewers, because %s", name, len(panel), why)
		}
	}
}
