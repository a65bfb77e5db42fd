package config

import (
	_ "embed"
	"slices"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

// settings is the defaults, with the files read so far laid over them.
type settings struct {
	policy run.Policy
	agents agentChoices // settled only once every file is read
}

//go:embed defaults.yml
var defaultsFile []byte

func defaults(report *Error) *settings {
	s := &settings{agents: agentChoices{choice{runner: agent.BuiltIn[0].Name}, map[run.Phase]choice{}}}
	s.policy.Personas = pack(defaultPack)
	root, _ := open(File{"defaults.yml", defaultsFile}, report).document()
	s.apply(root)
	s.policy.Phases.PlanAlways = false // only a repository's own word means that
	for _, runner := range agent.BuiltIn {
		s.protect(runner.Protected...)
	}
	return s
}

func (s *settings) apply(root value) {
	var general choice
	s.keys(&general).read(root)
	s.agents.general = general.over(s.agents.general)
}

// keys lists every setting. The top-level runner, model and command go to general.
func (s *settings) keys(general *choice) section {
	p := &s.policy
	return append(section{
		{"label", label.into(&p.Label)},
		{"project", section{
			{"name", anyText.into(&p.Project.Name)},
			{"description", anyText.into(&p.Project.Description)},
			{"stack", anyText.into(&p.Project.Stack)},
		}},
		{"base", branch.into(&p.Base)},
		{"branch_prefix", branchPrefix.into(&p.BranchPrefix)},
		{"route", oneOf(run.Routes()...).into(&p.Route)},
		{"respond", readFunc(func(v value) {
			if word, ok := oneOf("own", "mentions").read(v); ok {
				p.OnlyMentions = word == "mentions"
			}
		})},
		{"review", section{
			{"auto", boolean.into(&p.AutoReview)},
		}},
		{"agents", s.agents.phaseKeys()},
		{"personas", readFunc(s.readPersonas)},
		{"setup", setupCommand.into(&p.Build.Setup)},
		{"gates", readFunc(s.readGates)},
		{"detect", readFunc(func(v value) {
			if word, ok := oneOf("workflows", "manifests").read(v); ok {
				p.Build.OnlyManifests = word == "manifests"
			}
		})},
		{"tools", readFunc(s.readTools)},
		{"format", formatCommand.into(&p.Build.Format)},
		{"services", readFunc(s.readServices)},
		{"env", readEnv(&p.Build.Env)},
		{"mcp", readFunc(s.readMCP)},
		{"image", image.into(&p.Build.Image)},
		{"commit", section{
			{"signoff", boolean.into(&p.Signoff)},
		}},
		{"pr", section{
			{"labels", label.listInto(&p.PR.Labels, "[automated]")},
			{"draft", boolean.into(&p.PR.Draft)},
		}},
		{"phases", section{
			{"research", boolean.into(&p.Phases.Research)},
			{"plan", readFunc(func(v value) {
				boolean.into(&p.Phases.Plan)(v)
				p.Phases.PlanAlways = p.Phases.Plan
			})},
			{"plan_review", boolean.into(&p.Phases.PlanReview)},
			{"implement", boolean.into(&p.Phases.Implement)},
			{"review", boolean.into(&p.Phases.Review)},
			{"deliver", boolean.into(&p.Phases.Deliver)},
			{"learn", boolean.into(&p.Phases.Learn)},
		}},
		{"plan_approval", boolean.into(&p.PlanApproval)},
		{"auto_approve", boolean.into(&p.AutoApprove)},
		{"max_open_prs", between(1, 1000).into(&p.MaxOpenPRs)},
		{"propose", section{
			{"schedule", schedule.into(&p.Schedule)},
		}},
		{"proof", section{
			{"mutants", between(0, 100).into(&p.Mutants)},
		}},
		{"max_fix_iterations", between(0, 10).into(&p.MaxFixes)},
		{"budget", section{
			{"per_phase", dollars.into(&p.Budget.PerCall)},
			{"per_run", dollars.into(&p.Budget.PerRun)},
			{"per_day", dollars.into(&p.Budget.PerDay)},
			{"max_tokens", tokenCap.into(&p.Budget.MaxTokens)},
			{"max_duration_hours", hours.into(&p.Budget.LoopTime)},
			{"max_total_usd", dollars.into(&p.Budget.LoopCost)},
		}},
		{"timeouts", section{
			{"phase", timeout.into(&p.Timeouts.Call)},
			{"idle", timeout.into(&p.Timeouts.Idle)},
			{"gate", timeout.into(&p.Timeouts.Gate)},
		}},
		{"network", section{
			{"allow", host.listInto(&p.AllowedHosts, "[example.com]")},
		}},
		{"protected", readFunc(func(v value) { s.protect(glob.list(v, `["migrations/**"]`)...) })},
		{"ci_fix", section{
			{"auto", boolean.into(&p.CI.Auto)},
			{"max_retries", between(0, 10).into(&p.CI.MaxRetries)},
			{"ignore", anyText.listInto(&p.CI.Ignore, `["codecov/*"]`)},
		}},
		{"merge", section{
			{"auto", boolean.into(&p.Merge.Auto)},
			{"method", mergeMethod.into(&p.Merge.Method)},
			{"hold_labels", readFunc(func(v value) { // an empty list is not the default one
				p.Merge.HoldLabels = append([]string{}, label.list(v, "[do-not-merge]")...)
			})},
		}},
		{"changelog", boolean.into(&p.Records.Changelog)},
		{"prds_dir", folder.into(&p.Records.PRDs)},
		{"tasks_dir", folder.into(&p.Records.Tasks)},
		{"reviews_dir", folder.into(&p.Records.Reviews)},
		{"proposals_dir", folder.into(&p.Records.Proposals)},
	}, general.keys()...)
}

// protect only adds, so that a repository cannot loosen its owner's list.
func (s *settings) protect(globs ...string) {
	for _, glob := range globs {
		if !slices.Contains(s.policy.Protected, glob) {
			s.policy.Protected = append(s.policy.Protected, glob)
		}
	}
}
