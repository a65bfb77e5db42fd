package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
)

var sample = func() string {
	text, err := os.ReadFile("../../testdata/settings/colony.yml")
	if err != nil {
		panic(err)
	}
	return string(text)
}()

var alwaysProtected = defaults(new(Error)).policy.Protected

// files names its layers 1.yml, 2.yml and so on.
func files(texts ...string) []File {
	var layers []File
	for i, text := range texts {
		layers = append(layers, File{Name: fmt.Sprintf("%d.yml", i+1), Content: []byte(text)})
	}
	return layers
}

func mustParse(t *testing.T, texts ...string) run.Policy {
	t.Helper()
	policy, err := Parse(files(texts...)...)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestDefaults(t *testing.T) {
	got := mustParse(t)
	got.Agents, got.Personas, got.Protected = nil, nil, nil // which have tests of their own
	equal(t, got, run.Policy{
		Label: "colony", BranchPrefix: "colony/", MaxFixes: 2, Mutants: 8, MaxOpenPRs: 10, Route: run.AutoRoute,
		Phases: run.Switches{Plan: true, PlanReview: true, Implement: true, Review: true, Deliver: true, Learn: true},
		CI:     ci.Policy{Auto: true, MaxRetries: 2},
		Budget: money.Budget{
			PerCall: 5 * money.Dollar, PerRun: 15 * money.Dollar, PerDay: 100 * money.Dollar,
			LoopCost: 500 * money.Dollar, LoopTime: 8 * time.Hour,
		},
		Timeouts: run.Timeouts{Call: 2 * time.Hour, Idle: 15 * time.Minute, Gate: time.Hour},
	})
}

func TestEverySetting(t *testing.T) {
	opus := run.Agent{Runner: run.Claude, Model: "claude-opus-5-6", Effort: "high"}
	equal(t, mustParse(t, sample), run.Policy{
		Project:      run.Project{Name: "Café", Description: "Takes orders at the table", Stack: "Go, SQLite"},
		Label:        "robot work",
		BranchPrefix: "bot/",
		Route:        run.FullRoute,
		OnlyMentions: true,
		AutoReview:   true,
		Agents: map[run.Phase]run.Agent{
			run.PlanPhase: opus, run.ImplementPhase: opus, run.FixPhase: opus,
			run.ResearchPhase: opus, run.PlanReviewPhase: opus, run.DiagnosePhase: opus,
			run.ResolvePhase: opus, run.LearnPhase: opus, run.ProposePhase: opus,
			run.DecomposePhase: opus, run.AuditPhase: opus, run.AnswerPhase: opus,
			run.ReviewPhase: {Runner: run.Codex, Model: "gpt-6.2-sol", Effort: "xhigh"},
			run.DecidePhase: {Runner: run.Command, Command: []string{"./agent", "--fast"}, Effort: "high"},
		},
		Personas: []run.Persona{{Role: "Barista", Expertise: "Coffee", Perspective: "Checks the order.", Reviewer: true}},
		Build: evidence.Build{Setup: "make deps", Gates: []evidence.Gate{
			{Name: "test", Command: "make test"}, {Name: "lint"}, {Name: "docs", Command: "make docs"},
			{
				Name: "api", Command: "make check", Dir: "services/api",
				Paths: []string{"services/api/**", "!**/*.md"}, Timeout: 40 * time.Minute,
			},
			{Name: "e2e", CI: true},
		},
			Format:   "make fmt",
			Services: []evidence.Service{{Name: "db", Run: "./db --port 5432", Ready: "./db --ping"}},
			Env: []evidence.Variable{
				{Name: "DATABASE_URL", Value: "postgres://localhost/$USER"}, {Name: "API_VERSION", Value: "1.10"},
			},
			Image: "example.com/team/tools:1.2",
			Tools: []evidence.Tool{
				{Name: "node", Versions: []string{"24"}, From: "the settings"}, {Name: "go", From: "the settings"},
			},
			OnlyManifests: true,
		},
		Base:         "release/1.x",
		Signoff:      true,
		PR:           run.PRPolicy{Labels: []string{"automated", "needs review"}, Draft: true},
		MaxFixes:     4,
		Mutants:      3,
		Phases:       run.Switches{Research: true},
		PlanApproval: true,
		AutoApprove:  true,
		MaxOpenPRs:   3,
		Schedule:     "0 6 * * MON",
		CI:           ci.Policy{MaxRetries: 5, Ignore: []string{"codecov/*"}},
		Merge:        run.MergePolicy{Auto: true, Method: "rebase", HoldLabels: []string{"needs QA"}},
		Records: run.Records{
			Changelog: true, PRDs: "docs/prds", Tasks: "docs/tasks", Reviews: "docs/reviews", Proposals: "docs/proposals",
		},
		Budget: money.Budget{
			PerCall: 250 * money.Cent, PerRun: 20 * money.Dollar, PerDay: 1500 * money.Dollar,
			MaxTokens: 2_000_000, LoopCost: 60 * money.Dollar, LoopTime: 30 * time.Minute,
		},
		Timeouts:     run.Timeouts{Call: 90 * time.Minute, Idle: 5 * time.Minute, Gate: 90 * time.Second},
		AllowedHosts: []string{"example.com:8443", "*.example.org"},
		Protected:    append(slices.Clone(alwaysProtected), "migrations/**", "agent"),
	})
}

func TestSameSettingsWrittenAnotherWay(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct{ text, sameAs string }{
		"BOM":           {"\ufeff" + sample, sample},
		"UTF-16":        {utf16, sample},
		"CRLF":          {strings.ReplaceAll(sample, "\n", "\r\n"), sample},
		"stray markers": {"---\n" + sample + "---\n# nothing\n", sample},
		"comments only": {"# label: other\n", ""},
		"null values":   {"label:\nbudget: ~\nphases: {plan: null}\nagents: {fix: }\nprotected:\n  -\n", ""},
		"yes and no":    {"phases: {plan: no, review: Off, deliver: YES}", "phases: {plan: false, review: false}"},
		"quoted": {
			`{"max_fix_iterations": "3", "phases": {"plan": "false"}}`, "max_fix_iterations: 3\nphases: {plan: false}",
		},
		"dollar signs": {
			"budget: {per_phase: $6, per_run: 20 USD, max_tokens: 1_000}",
			"budget: {per_phase: 6, per_run: 20.00, max_tokens: 1000}",
		},
		"letter case": {
			"model: Opus\npersonas: Backend\nnetwork: {allow: [Example.COM]}",
			"model: opus\npersonas: backend\nnetwork: {allow: [example.com]}",
		},
		"ignore-style": {"protected: [/docs/, ./LICENSE]", "protected: [docs/**, LICENSE]"},
		"long form":    {"gates: {a: {run: x, dir: ./}, b: {run: CI}}", "gates: {a: x, b: ci}"},
		"gate's folders": {
			"gates: {a: {run: x, dir: /web/, paths: [web, ./lib/, '! docs']}}",
			"gates: {a: {run: x, dir: web, paths: [web/**, lib/**, '!docs/**']}}",
		},
		"format off": {"format: false", ""},
		"setup off":  {"setup: false", `setup: ":"`},
		"anchors":    {"agents: {plan: &a {model: opus}, fix: *a}", "agents: {plan: {model: opus}, fix: {model: opus}}"},
		"merged anchors": {
			"agents: {plan: &a {runner: codex, model: x}, fix: {<<: [*a], model: y}}",
			"agents: {plan: {runner: codex, model: x}, fix: {runner: codex, model: y}}",
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, mustParse(t, c.text), mustParse(t, c.sameAs)) })
	}
}

func TestLayers(t *testing.T) {
	got := mustParse(t,
		"budget: {per_run: 30, per_day: 60}\ngates: {lint: a, audit: b}\nprotected: [x]\nnetwork: {allow: [a.example]}",
		"budget: {per_run: 40}\ngates: {e2e: c, lint: false}\nprotected: [y, x]\nnetwork: {allow: [b.example]}")
	want := mustParse(t,
		"budget: {per_run: 40, per_day: 60}\ngates: {lint: false, audit: b, e2e: c}\n"+
			"protected: [x, y]\nnetwork: {allow: [b.example]}")
	equal(t, got, want)
}

func TestEnvironmentsCombineByName(t *testing.T) {
	got := mustParse(t,
		"services: {db: {run: a, ready: b}, mail: {run: c}, queue: {run: d}}\n"+
			"env: {A: 1, B: 2}\ngates: {x: {run: a, dir: web}}\nformat: f\nimage: i",
		"services: {db: {run: e}, mail: false}\nenv: {C: ' 010 ', A: '', TRUST_PROXY: no}\n"+
			"gates: {x: b}\nformat: false\nimage: ''")
	equal(t, got.Build, evidence.Build{
		Gates:    []evidence.Gate{{Name: "x", Command: "b"}},
		Services: []evidence.Service{{Name: "db", Run: "e"}, {Name: "queue", Run: "d"}},
		Env: []evidence.Variable{
			{Name: "A"}, {Name: "B", Value: "2"}, {Name: "C", Value: " 010 "}, {Name: "TRUST_PROXY", Value: "no"},
		},
	})
}

func TestAPathFilterMayNameAFileOrAFolder(t *testing.T) {
	g := mustParse(t, "gates: {a: {run: x, paths: [go.mod, web]}}").Build.Gates[0]
	for path, want := range map[string]bool{
		"go.mod": true, "web/src/a.ts": true, "website/a.ts": false, "api/go.mod": false,
	} {
		if g.Concerns([]string{path}) != want {
			t.Errorf("%s: want %t", path, want)
		}
	}
}

func TestImages(t *testing.T) {
	for reference, want := range map[string]bool{
		"node": true, "node:22-bookworm": true, "docker:27": true,
		"localhost:5000/a/b_c:V1.2": true, "example.com/a@sha256:" + strings.Repeat("a", 64): true,
		"--privileged": false, "-v": false, "oci:image": false,
		"oci:/srv/image": false, "docker://node": false, "docker-archive:a.tar": false,
		"dir:5000/a": false, "containers-storage:node": false, "/srv/image": false,
		"./image": false, "node 22": false, "Node": false, "node:": false,
	} {
		if _, err := Parse(files(fmt.Sprintf("image: %q", reference))...); (err == nil) != want {
			t.Errorf("%s gave %v", reference, err)
		}
	}
}

func TestReviewAgent(t *testing.T) {
	for name, c := range map[string]struct {
		owner, repository string
		runner            run.Runner
		model             string
	}{
		"default":              {"", "", run.Claude, "claude-sonnet-5-6"},
		"full id":              {"", "model: qwen3:32b", run.Claude, "qwen3:32b"},
		"same runner inherits": {"model: haiku", "agents: {review: {runner: claude}}", run.Claude, "claude-haiku-5-5"},
		"phase switches runner": {
			"runner: codex\nmodel: gpt-x", "agents: {review: {runner: claude}}", run.Claude, "claude-sonnet-5-6",
		},
		"repository switches runner": {"model: opus", "runner: codex", run.Codex, "gpt-6.2-sol"},
		"phases merge by name": {
			"agents: {review: {runner: codex}}", "agents: {review: {model: gpt-x}}", run.Codex, "gpt-x",
		},
		"phase beats a general model": {"agents: {review: {runner: codex}}", "model: opus", run.Codex, "gpt-6.2-sol"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, mustParse(t, c.owner, c.repository).Agents[run.ReviewPhase],
				run.Agent{Runner: c.runner, Model: c.model, Effort: "medium"})
		})
	}
	for alias, id := range map[string]string{
		"fable": "claude-fable-5-2", "haiku": "claude-haiku-5-5", "opus": "claude-opus-5-6", "sonnet": "claude-sonnet-5-6",
	} {
		equal(t, mustParse(t, "model: "+alias).Agents[run.ReviewPhase].Model, id)
		equal(t, mustParse(t, "runner: command\ncommand: [a]\nmodel: "+alias).Agents[run.ReviewPhase].Model, id)
	}
}

// models lists the model ids that an alias or a default can give, sorted.
func models() []string {
	var ids []string
	for _, runner := range agent.BuiltIn {
		ids = slices.AppendSeq(append(ids, runner.DefaultModel), maps.Values(runner.Aliases))
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestEveryModelThatSettingsCanImplyHasAPrice(t *testing.T) {
	for _, model := range models() {
		if _, ok := price.BuiltIn().Find(model); !ok {
			t.Errorf("%s has no price", model)
		}
	}
}

// An agent that could edit the program would choose its own reviewer's answer.
func TestACommandRunnersFilesAreProtected(t *testing.T) {
	for command, want := range map[string][]string{
		"[./tools/agent, --fast]":         {"tools/agent"},
		"[python3, review.py, strict]":    {"review.py"},
		"[sh, 'bots/[a].sh']":             {`bots/\[a\].sh`},
		"[/usr/bin/agent, --model=a.b]":   {},
		"[agent, ../outside, ., 'a b.c']": {},
	} {
		policy := mustParse(t, "runner: command\ncommand: "+command)
		equal(t, policy.Protected[len(alwaysProtected):], want)
	}
}

func TestAlwaysProtected(t *testing.T) {
	globs := mustParse(t, "protected: []").Protected
	for path, want := range map[string]bool{
		".github/colony.yml": true, ".github/colony/instructions/plan.md": true, "colony.yml": true,
		"AGENTS.md": true, "web/src/CLAUDE.md": true, "web/.claude/settings.json": true, ".codex/config.toml": true,
		".mcp.json": true, ".github/workflows/ci.yml": true,
		"README.md": false, "docs/colony.yml": false, ".github/CODEOWNERS": false,
	} {
		got := slices.ContainsFunc(globs, func(g string) bool { return doublestar.MatchUnvalidated(g, path) })
		if got != want {
			t.Errorf("%s: protected = %t", path, got)
		}
	}
}

func TestLabelSurvivesMistakes(t *testing.T) {
	for repository, want := range map[string]string{
		"":                              "owner",
		"label: bot\nbudgte: 5":         "bot",
		"gates: [\nlabel: bot\n\tx: y":  "bot",
		"label: colony/working":         "owner",
		"label: [unclosed\nmodel: opus": "owner",
	} {
		if got := Label(files("label: owner", repository)...); got != want {
			t.Errorf("Label(%q) = %q, want %q", repository, got, want)
		}
	}
	equal(t, Label(), "colony")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		sample, "&a {<<: *a}", "gates: {x: ! y}", "personas: [{role: a}, b]", "\xff\xfea", "? [a]\n: b\n---\nc",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		label := Label(files(text)...)
		policy, err := Parse(files(text)...)
		if report, ok := errors.AsType[*Error](err); ok {
			equal(t, strings.Count(err.Error(), "\n")+1, len(report.Problems))
			return
		}
		if label == "" || policy.Label != label || len(policy.Reviewers()) == 0 ||
			len(policy.Agents) != len(run.AgentPhases()) {
			t.Errorf("unusable policy %+v with label %q (error %v)", policy, label, err)
		}
		if _, err := json.Marshal(policy); err != nil {
			t.Error(err)
		}
	})
}

func TestAScheduleThatWouldNeverComeRoundIsRefused(t *testing.T) {
	for _, schedule := range []string{"daily", "0 6 * *", "0 0 30 2 *", "TZ=UTC", "CRON_TZ=Nowhere 0 6 * * *"} {
		if _, err := Parse(files(fmt.Sprintf("propose: {schedule: %q}", schedule))...); err == nil {
			t.Errorf("%q was accepted", schedule)
		}
	}
}
