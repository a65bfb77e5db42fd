package config

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func TestMistakesAreNamed(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 60 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"\nlable: x", `1.yml:2: unknown key "lable"; the nearest valid key is "label"`},
		{"budget:\n  per_rum: 1", `:2: budget: unknown key "per_rum"; the nearest valid key is "per_run"`},
		{"budget:\nper_run: 1", `:2: unknown key "per_run"; indent it under budget`},
		{"agents: {verify: {}}", `agents: unknown key "verify"`},
		{"phases: {decide: false}", `phases: unknown key "decide"`},
		{"merge: {method: octopus}", "squash, merge or rebase"},
		{"prds_dir: ../elsewhere", "a folder inside the repository"},
		{"tasks_dir: .git/hooks", "a folder inside the repository"},
		{"phases: {plan: maybe}", `phases.plan: expected true or false, found "maybe"`},
		{"budget: 5", `budget: expected "key: value" lines, with keys such as per_phase, found "5"`},
		{"budget: {per_day: 0}", "dollars above zero"},
		{"budget:\n  per_day: 1,500", `found "1,500"`},
		{"budget: {max_tokens: -1}", "0 for no cap"},
		{"max_fix_iterations: 11", "from 0 to 10"},
		{"timeouts: {gate: 30}", "a duration such as"},
		{"timeouts: {idle: 25h}", "at most 24h"},
		{"label: Colony/Waiting", "other than Colony's own"},
		{"label: [a]", "found a list"},
		{"runner: gemini", "expected claude, codex"},
		{"\nrunner: command", ":2: runner: the command runner needs a command"},
		{"command: ./agent --fast", "a list such as"},
		{"model: --help", "a full model id"},
		{"runner: codex\nmodel: opus", `:2: model: "opus" is a model for claude`},
		{"personas: enterprise", "startup, backend, fullstack, opensource"},
		{"personas: [{expertise: x}]", "needs a role"},
		{"personas: [{role: QA}, {role: qa}]", "two personas"},
		{
			"personas: [{role: a}, {role: b}, {role: c}, {role: d}, {role: e}, {role: f}, {role: g}, {role: h}, {role: i}]",
			"at most 8",
		},
		{"setup: true", "false for no setup"},
		{
			"gates: {x: true}",
			`gates.x: expected a shell command, ci to leave the gate to CI, or false to drop it, found "true"`,
		},
		{"gates: {x: }", "found nothing"},
		{`gates: {x: ""}`, "expected a shell command"},
		{"gates: {x: {dir: web}}", `gates.x: "run" is missing`},
		{"gates: {x: {run: true}}", "gates.x.run: expected a shell command"},
		{"gates: {x: {run: a, path: [b]}}", `the nearest valid key is "paths"`},
		{"gates: {x: {run: a, paths: b}}", "a list such as"},
		{"gates: {x: {run: a, paths: [../b]}}", "expected a glob"},
		{"gates: {x: {run: a, paths: ['!']}}", "expected a glob"},
		{
			"gates:\n  x:\n    run: a\n    paths:\n      - !docs/**",
			`:5: gates.x.paths: a value that starts with "!" needs quotes`,
		},
		{"gates: {x: {run: a, dir: ../b}}", "a folder inside the repository"},
		{"gates: {x: {run: a, timeout: 30}}", "a duration such as"},
		{"gates: {x: {run: ci, timeout: 5m}}", "takes no dir or timeout"},
		{"gates:\n  x: a\n  timeout: 5m", ":3: gates: \"timeout\" is an option of a gate"},
		{"format: true", "false for none"},
		{"services: {db: postgres}", `services.db: expected "run" and "ready"`},
		{"services: {db: {ready: a}}", `services.db: "run" is missing`},
		{"services: {db: {run: a, image: b}}", `unknown key "image"`},
		{"services: {'a b': {run: a}}", "cannot name a service"},
		{"env: [A=1]", `expected "NAME: value" lines`},
		{"env: {A-B: 1}", "cannot name a variable"},
		{"env: {1A: 1}", "cannot name a variable"},
		{"env: {A: }", `env.A: expected text, or "" for an empty value, found nothing`},
		{"env: {COLONY_RESULT: a}", "COLONY_RESULT cannot be set"},
		{"env: {ANTHROPIC_BASE_URL: a}", "cannot be set"},
		{"env: {CODEX_HOME: a}", "cannot be set"},
		{"env: {HOME: a}", "cannot be set"},
		{"env: {PATH: 'bin:$PATH'}", "cannot be set"},
		{"env: {https_proxy: a}", "cannot be set"},
		{"env: {NO_PROXY: '*'}", "cannot be set"},
		{"pr: {labels: [colony/working]}", "other than Colony's own"},
		{"signoff: true", "indent it under commit"},
		{"gates: {'a|b': make}", "cannot name a gate"},
		{"gates:\n  todo: ! grep -r TODO .", `:2: gates.todo: a value that starts with "!" needs quotes`},
		{"network: {allow: ['https://example.com']}", "no scheme or path"},
		{"network: {allow: ['*.com']}", "expected a host"},
		{"network: {allow: ['example.com:65536']}", "expected a host"},
		{"network:\n  allow:\n    - *.example.com", `:3: a value that starts with "*" needs quotes`},
		{"protected: ['a[']", "expected a glob"},
		{"protected: ['!docs']", "expected a glob"},
		{`protected: ['docs\api']`, "expected a glob"},
		{"label: a\nlabel: b", `:2: duplicate key "label", first set on line 1`},
		{"budget:\n\tper_run: 1", ":2: this line is indented with a tab"},
		{"label: a\n---\nmodel: opus", ":2: a second YAML document"},
		{"\nlabel: caf\xe9 au lait", ":2: the file is not UTF-8"},
		{"label: a\nsetup: echo a: b", ":2: not valid YAML"},
		{"```yaml\nlabel: a\n```", ":1: this is a Markdown code fence"},
		{"label:\u00a0a\nmodel: opus", ":1: this line has a no-break space"},
		{"- label", "found a list"},
		{strings.Repeat("#", 64<<10+1), "1.yml: the file is larger than 64 KB"},
		{bomb.String(), "aliases expand"},
		{"&a {<<: *a}", "aliases expand"},
	} {
		_, err := Parse(files(c.text)...)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%.60q gave %v\nwant one problem with %s", c.text, err, c.want)
		}
	}
}

func TestEveryProblemIsReported(t *testing.T) {
	_, err := Parse(files("models: opus", "runner: 1\nmax_fix_iterations: two")...)
	equal(t, fmt.Sprint(err), `1.yml:1: unknown key "models"; the nearest valid key is "model"
2.yml:1: runner: expected `+runner.expected+`, found "1"
2.yml:2: max_fix_iterations: expected a whole number from 0 to 10, found "two"`)
}

func TestBranchPrefixAgreesWithGit(t *testing.T) {
	for _, prefix := range []string{
		"", "bot-", "a/b/", "蜂/", "a.", "a.lock", "@", "#1+", "a b/", "a..b",
		"/a", "a//", ".a", "a/.", "a.lock/", "-a", "a@{", "a~", `a\`, "a:", "a[",
	} {
		_, err := Parse(files(fmt.Sprintf("branch_prefix: %q", prefix))...)
		legal := exec.Command("git", "check-ref-format", "--branch", prefix+"12-slug").Run() == nil
		if legal != (err == nil) {
			t.Errorf("%q: git accepts it: %t; Parse gave %v", prefix, legal, err)
		}
	}
}

func TestBaseAgreesWithGit(t *testing.T) {
	for _, name := range []string{
		"main", "release/1.x", "1.10", "蜂", "a@b", "a#1", "a.", "a/", "a.lock", "HEAD", "-a", "a b", "a..b", "a/.b", "a*",
	} {
		policy, err := Parse(files("base: " + name)...)
		legal := exec.Command("git", "check-ref-format", "--branch", name).Run() == nil
		if legal != (err == nil) || legal && policy.Base != name {
			t.Errorf("%q: git accepts it: %t; Parse gave %q, %v", name, legal, policy.Base, err)
		}
	}
}
