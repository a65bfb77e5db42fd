package config

import (
	"slices"
	"time"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/money"
)

// alwaysProtected is what steers Colony, other agents or CI.
var alwaysProtected = withRunnersFiles(
	".github/colony.yml",
	".github/colony/**",
	"colony.yml",
	"**/AGENTS.md",
	"**/AGENTS.override.md",
	"**/GEMINI.md",
	"**/.agents/**",
	"**/.cursor/**",
	"**/.cursorrules",
	"**/.gemini/**",
	"**/.mcp.json",
	".github/copilot-instructions.md",
	".github/instructions/**",
	".github/workflows/**",
)

func withRunnersFiles(globs ...string) []string {
	for _, runner := range agent.BuiltIn {
		globs = append(globs, runner.Protected...)
	}
	return globs
}

// settings is the defaults, with the files read so far laid over them.
type settings struct {
	policy run.Policy
	agents agentChoices // settled only once every file is read
}

func defaults() *settings {
	return &settings{
		policy: run.Policy{
			Label:        "colony",
			BranchPrefix: "colony/",
			Personas:     pack(defaultPack),
			Phases:       run.Switches{Plan: true, PlanReview: true, Implement: true, Review: true, Deliver: true, Learn: true},
			CI:           ci.Policy{Auto: true, MaxRetries: 2},
			MaxFixes:     2,
			MaxOpenPRs:   10,
			Budget: money.Budget{
				PerCall: 5 * money.Dollar, PerRun: 15 * money.Dollar, PerDay: 100 * money.Dollar,
				LoopCost: 500 * money.Dollar, LoopTime: 8 * time.Hour,
			},
			Timeouts:  run.Timeouts{Call: 2 * time.Hour, Idle: 15 * time.Minute, Gate: time.Hour},
			Protected: slices.Clone(alwaysProtected),
		},
		agents: agentChoices{general: choice{runner: agent.BuiltIn[0].Name}, byPhase: map[run.Phase]choice{}},
	}
}

func (s *settings) apply(root value) {
	var general choice
	root.readKeys(s.keys(&general))
	s.agents.general = general.over(s.agents.general)
}

// keys lists every setting. The top-level runner, model and command go to general.
func (s *settings) keys(general *choice) []key {
	p := &s.policy
	return append([]key{
		{name: "label", read: label.into(&p.Label)},
		{name: "project", keys: []key{
			{name: "name", read: anyText.into(&p.Project.Name)},
			{name: "description", read: anyText.into(&p.Project.Description)},
			{name: "stack", read: anyText.into(&p.Project.Stack)},
		}},
		{name: "base", read: branch.into(&p.Base)},
		{name: "branch_prefix", read: branchPrefix.into(&p.BranchPrefix)},
		{name: "agents", keys: s.agents.phaseKeys()},
		{name: "personas", read: s.readPersonas},
		{name: "setup", read: setupCommand.into(&p.Build.Setup)},
		{name: "gates", read: s.readGates},
		{name: "format", read: formatCommand.into(&p.Build.Format)},
		{name: "services", read: s.readServices},
		{name: "env", read: s.readEnv},
		{name: "image", read: image.into(&p.Build.Image)},
		{name: "commit", keys: []key{
			{name: "signoff", read: boolean.into(&p.Signoff)},
		}},
		{name: "pr", keys: []key{
			{name: "labels", read: func(v value) { p.PR.Labels = label.list(v, "[automated]") }},
			{name: "draft", read: boolean.into(&p.PR.Draft)},
		}},
		{name: "phases", keys: []key{
			{name: "research", read: boolean.into(&p.Phases.Research)},
			{name: "plan", read: boolean.into(&p.Phases.Plan)},
			{name: "plan_review", read: boolean.into(&p.Phases.PlanReview)},
			{name: "implement", read: boolean.into(&p.Phases.Implement)},
			{name: "review", read: boolean.into(&p.Phases.Review)},
			{name: "deliver", read: boolean.into(&p.Phases.Deliver)},
			{name: "learn", read: boolean.into(&p.Phases.Learn)},
		}},
		{name: "plan_approval", read: boolean.into(&p.PlanApproval)},
		{name: "auto_approve", read: boolean.into(&p.AutoApprove)},
		{name: "max_open_prs", read: between(1, 1000).into(&p.MaxOpenPRs)},
		{name: "propose", keys: []key{
			{name: "schedule", read: schedule.into(&p.Schedule)},
		}},
		{name: "max_fix_iterations", read: between(0, 10).into(&p.MaxFixes)},
		{name: "budget", keys: []key{
			{name: "per_phase", read: dollars.into(&p.Budget.PerCall)},
			{name: "per_run", read: dollars.into(&p.Budget.PerRun)},
			{name: "per_day", read: dollars.into(&p.Budget.PerDay)},
			{name: "max_tokens", read: tokenCap.into(&p.Budget.MaxTokens)},
			{name: "max_duration_hours", read: hours.into(&p.Budget.LoopTime)},
			{name: "max_total_usd", read: dollars.into(&p.Budget.LoopCost)},
		}},
		{name: "timeouts", keys: []key{
			{name: "phase", read: timeout.into(&p.Timeouts.Call)},
			{name: "idle", read: timeout.into(&p.Timeouts.Idle)},
			{name: "gate", read: timeout.into(&p.Timeouts.Gate)},
		}},
		{name: "network", keys: []key{
			{name: "allow", read: func(v value) { p.AllowedHosts = host.list(v, "[example.com]") }},
		}},
		{name: "protected", read: func(v value) { s.protect(glob.list(v, `["migrations/**"]`)...) }},
		{name: "ci_fix", keys: []key{
			{name: "auto", read: boolean.into(&p.CI.Auto)},
			{name: "max_retries", read: between(0, 10).into(&p.CI.MaxRetries)},
			{name: "ignore", read: func(v value) { p.CI.Ignore = anyText.list(v, `["codecov/*"]`) }},
		}},
		{name: "merge", keys: []key{
			{name: "auto", read: boolean.into(&p.Merge.Auto)},
			{name: "method", read: mergeMethod.into(&p.Merge.Method)},
			{name: "hold_labels", read: func(v value) { // an empty list is not the default one
				p.Merge.HoldLabels = append([]string{}, label.list(v, "[do-not-merge]")...)
			}},
		}},
		{name: "changelog", read: boolean.into(&p.Records.Changelog)},
		{name: "prds_dir", read: folder.into(&p.Records.PRDs)},
		{name: "tasks_dir", read: folder.into(&p.Records.Tasks)},
		{name: "reviews_dir", read: folder.into(&p.Records.Reviews)},
		{name: "proposals_dir", read: folder.into(&p.Records.Proposals)},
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
