package run

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Policy is a repository's settings, as frozen on a run by its prepare phase.
type Policy struct {
	Project      Project         `json:"project"`
	Label        string          `json:"label"`
	BranchPrefix string          `json:"branch_prefix"`
	Route        Route           `json:"route,omitempty"`
	OnlyMentions bool            `json:"only_mentions,omitempty"` // of what people say in plain words
	AutoReview   bool            `json:"auto_review,omitempty"`
	Agents       map[Phase]Agent `json:"agents"` // one for each of AgentPhases
	MCP          []MCPServer     `json:"mcp,omitempty"`
	Personas     []Persona       `json:"personas"`
	Build        evidence.Build  `json:"checks"`
	Phases       Switches        `json:"phases"`
	MaxFixes     int             `json:"max_fixes"`
	Mutants      int             `json:"mutants,omitempty"` // at most, for one change
	PlanApproval bool            `json:"plan_approval"`
	AutoApprove  bool            `json:"auto_approve"`
	MaxOpenPRs   int             `json:"max_open_prs"`
	Schedule     string          `json:"schedule"` // of proposals, in cron's form; empty for none
	CI           ci.Policy       `json:"ci"`
	Merge        MergePolicy     `json:"merge"`
	Records      Records         `json:"records"`
	Budget       money.Budget    `json:"budget"`
	Timeouts     Timeouts        `json:"timeouts"`
	AllowedHosts []string        `json:"allowed_hosts"`
	SetupHosts   []string        `json:"setup_hosts"`         // learnt, and allowed too
	Protected    []string        `json:"protected"`           // globs, the built-in ones included
	Base         string          `json:"base,omitempty"`      // for builds; empty for the default branch
	Convention   vcs.Convention  `json:"convention,omitzero"` // as the repository shows it
	Signoff      bool            `json:"signoff,omitempty"`
	PR           PRPolicy        `json:"pr,omitzero"`
}

// PRPolicy says how Colony opens a pull request.
type PRPolicy struct {
	Labels []string `json:"labels"`
	Draft  bool     `json:"draft"` // until CI is green
}

// Project describes the repository to agents.
type Project struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Stack       string `json:"stack"`
}

// Runner is a kind of agent program.
type Runner string

// The runners.
const (
	Claude  Runner = "claude"
	Codex   Runner = "codex"
	ACP     Runner = "acp"
	Command Runner = "command"
)

// Agent is the program and model that work one phase.
type Agent struct {
	Runner  Runner   `json:"runner"`
	Model   string   `json:"model"` // a full id; may be empty for a runner that is not built in
	Effort  string   `json:"effort,omitempty"`
	Command []string `json:"command"` // for a runner that is not built in
	Version string   `json:"version"` // of the runner's program, as prepare found it
}

// Describe names the runner, its version and the model, as far as they are known.
func (a Agent) Describe() string {
	return strings.Join(strings.Fields(string(a.Runner)+" "+a.Version+" "+a.Model), " ")
}

// MCPServer gives agents a team's own tools, by the Model Context Protocol. An agent starts it, in its own sandbox.
type MCPServer struct {
	Name    string              `json:"name"`
	Command []string            `json:"command"`
	Env     []evidence.Variable `json:"env"`
	Files   []string            `json:"files"` // in the repository, that the command names
}

// Persona is a point of view from which an agent questions a task or reviews a change.
type Persona struct {
	Role        string `json:"role"`
	Expertise   string `json:"expertise"`
	Perspective string `json:"perspective"`
	Reviewer    bool   `json:"reviewer"`
}

// Reviewers lists the personas that review, the most essential first.
func (p Policy) Reviewers() []Persona {
	return collect.Filter(p.Personas, func(p Persona) bool { return p.Reviewer })
}

// Switches turns optional phases on and off.
type Switches struct {
	Research   bool `json:"research"`
	Plan       bool `json:"plan"`
	PlanAlways bool `json:"plan_always,omitempty"`
	PlanReview bool `json:"plan_review"`
	Implement  bool `json:"implement"`
	Review     bool `json:"review"`
	Deliver    bool `json:"deliver"`
	Learn      bool `json:"learn"`
}

// MergePolicy says whether and how Colony merges.
type MergePolicy struct {
	Auto       bool     `json:"auto"`
	Method     string   `json:"method"`
	HoldLabels []string `json:"hold_labels"` // nil for the default ones
}

// Records says which of a build's artifacts are also committed, and in which folders.
type Records struct {
	Changelog bool   `json:"changelog"`
	PRDs      string `json:"prds"`
	Tasks     string `json:"tasks"`
	Reviews   string `json:"reviews"`
	Proposals string `json:"proposals"`
}

// Timeouts bounds sandboxed processes.
type Timeouts struct {
	Call time.Duration `json:"call"` // one agent call
	Idle time.Duration `json:"idle"` // an agent that shows no sign of life
	Gate time.Duration `json:"gate"` // one gate, or setup
}

// defaultHoldLabels also serve for a policy that was stored before there was such a setting.
var defaultHoldLabels = []string{"do-not-merge", "do not merge", "hold", "on-hold", "wip", "blocked"}

// HeldBy matches in any letter case, and also the first words of a label: "wip" holds "WIP: docs", but not "wipe".
func (p MergePolicy) HeldBy(label string) bool {
	holds := p.HoldLabels
	if holds == nil {
		holds = defaultHoldLabels
	}
	return slices.ContainsFunc(holds, func(hold string) bool {
		return regexp.MustCompile(`(?i)^` + regexp.QuoteMeta(strings.TrimRight(hold, "/:-")) +
			`($|[^\pL\pN])`).MatchString(label)
	})
}
