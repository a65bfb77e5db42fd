package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

// The versions that .ci/run pins.
var agentPackages = []string{"@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4"}

// bareCodex has no plugins, apps or analytics, which would reach for the internet.
const bareCodex = `model_provider = "sim"
features = {plugins = false, apps = false}
analytics = {enabled = false}
check_for_update_on_startup = false
model_providers.sim = {name = "sim", wire_api = "responses", base_url = "%s/v1", env_key = "OPENAI_API_KEY"}
`

// cost has the real agent programs do the same tasks bare, for a server and for `colony run`.
func (b *bench) cost() {
	tools := filepath.Join(b.dir, "agents")
	execute("", append([]string{"npm", "install", "--prefix", tools, "--no-audit", "--no-fund"}, agentPackages...)...)
	for _, runner := range agent.BuiltIn { // on one project, since agents read the same in each
		b.costOf(projects()[0], runner, filepath.Join(tools, "node_modules/.bin"))
	}
}

func (b *bench) costOf(p project, runner *agent.Runner, programs string) {
	s, m := b.newSite(p, "runner: "+string(runner.Name)+"\n"), newModel(p.file)
	defer s.close()
	defer m.Close()
	env := []string{
		"PATH=" + programs + ":" + os.Getenv("PATH"), "ANTHROPIC_BASE_URL=" + m.URL, "ANTHROPIC_API_KEY=" + m.Key,
		"OPENAI_BASE_URL=" + m.URL + "/v1", "OPENAI_API_KEY=" + m.Key,
	}
	s.start(env...)
	name := ", with " + string(runner.Name)
	label := func(task string) func() {
		return func() {
			s.repo.OpenIssue(maintainer, task, "").Label(maintainer, "colony")
			s.awaitQuiet()
		}
	}

	for _, task := range []struct {
		name, text string
		most       float64
		calls      int
	}{{"A planned feature of three tasks", feature, 2.5, 8}, {"A small bug, reviewed", bug, 1.3, 2}} {
		bare, _ := m.bill(func() { s.bare(runner, programs, m, env, task.text) })
		opened := len(s.repo.PullRequests())
		served, calls := m.bill(label(task.text))
		local, _ := m.bill(func() { s.colony(env, "run", task.text) })
		b.row(task.name+name, fmt.Sprintf("$%.3f in %d calls; `colony run` $%.3f", served, calls, local),
			fmt.Sprintf("bare $%.3f: %.2f×, %.2f×", bare, served/bare, local/bare), fmt.Sprintf("≤ %g×", task.most),
			max(served, local) <= task.most*bare && calls <= task.calls && len(s.repo.PullRequests()) > opened)
	}

	pull := func() githubsim.PullRequest { return s.repo.PullRequests()[1] }
	// count is for work that must end in a push.
	count := func(do func()) int {
		head := pull().HeadSHA
		_, calls := m.bill(func() {
			do()
			await("a push", func() bool { return pull().HeadSHA != head })
			s.awaitQuiet()
		})
		return calls
	}
	revision := count(func() { must(s.repo.Issue(pull().Number)).Comment(maintainer, "/colony revise Say why.") })
	ciFix := count(func() {
		check(s.repo.ReportCheck(pull().HeadSHA,
			githubsim.CheckRun{Name: "style", Status: "completed", Conclusion: "failure", Summary: "A comment is missing."}))
	})
	must(s.repo.ClosePullRequest(maintainer, s.repo.PullRequests()[0].Number))
	s.awaitQuiet()
	conflict := count(func() {
		theirs := string(must(os.ReadFile(filepath.Join(s.work, p.file)))) + "// Somebody else's.\n"
		must(s.repo.Commit("main", "Add a comment", githubsim.Files{p.file: theirs}))
	})
	_, question := m.bill(label(vague))
	b.row("Calls for a revision, a CI fix, a conflict, a vague issue"+name,
		fmt.Sprintf("%d, %d, %d, %d", revision, ciFix, conflict, question), "", "≤ 2, 2, 2, 1",
		max(revision, ciFix, conflict) <= 2 && question == 1)
}

// bare runs a program as a person would, with a home of its own, and then undoes its edits.
func (s *site) bare(runner *agent.Runner, programs string, m *model, env []string, task string) {
	home := must(os.MkdirTemp(s.dir, "home-"))
	check(os.WriteFile(filepath.Join(home, "config.toml"), fmt.Appendf(nil, bareCodex, m.URL), 0o600))
	args := []string{"-p", task, "--permission-mode", "dontAsk", "--allowedTools", "Bash"}
	if runner.Name == run.Codex {
		args = []string{"exec", task, "--sandbox", "danger-full-access"}
	}
	execute(s.work, slices.Concat([]string{
		"env", "-i", "HOME=" + home, "CODEX_HOME=" + home, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}, env, []string{filepath.Join(programs, string(runner.Name))}, args, []string{"--model", runner.DefaultModel})...)
	execute(s.work, "git", "checkout", "-q", ".")
}
