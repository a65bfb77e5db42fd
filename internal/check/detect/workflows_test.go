package detect

import (
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

const ciFile = ".github/workflows/ci.yml"

// oneJob is a workflow whose job "ci" has some keys, and then some steps, one on each line.
func oneJob(keys string, steps ...string) string {
	return "on: pull_request\njobs:\n  ci:\n    runs-on: ubuntu-latest\n    " + keys + "\n    steps:\n    - " +
		strings.Join(steps, "\n    - ") + "\n"
}

// outline is a build, with a line for its setup and for each gate.
func outline(b evidence.Build) string {
	lines := collect.Texts(b.Gates, func(g evidence.Gate) string {
		return strings.TrimSpace(g.Name + ": " + g.Invocation() + " " + strings.Join(g.Paths, " "))
	})
	if b.Setup != "" {
		lines = append([]string{"setup: " + b.Setup}, lines...)
	}
	return strings.Join(lines, "\n")
}

func TestGatesComeFromTheWorkflows(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"installs become setup, and a script's commands become gates": {
			files{ciFile: oneJob("", "uses: actions/checkout@v4", "run: npm ci", `run: "npm run lint\nnpm test"`)},
			"setup: npm ci\nlint: npm run lint\ntest: npm test",
		},
		"variables and folders": {
			files{"api/go.sum": "", ciFile: "env: {TZ: UTC, WHO: a b}\n" +
				oneJob("defaults: {run: {working-directory: api}}", "{run: go test -race ./..., env: {TZ: EST}}")},
			"test: TZ=EST WHO='a b' go test -json -race ./...  (in api)",
		},
		"path filters": {
			files{ciFile: strings.Replace(oneJob("", "run: cargo test"), "pull_request",
				"{pull_request: {paths-ignore: ['**.md']}}", 1)},
			"test: cargo test !**/*.md",
		},
		"the newest stable Linux cell of a matrix": {
			files{ciFile: strings.Replace(oneJob(
				"strategy: {matrix: {os: [windows-latest, ubuntu-latest], v: [1, 3, 2, nightly]}}",
				"{uses: actions/setup-go@v5, with: {go-version: '${{ matrix.v }}'}}",
				"run: make test V=${{ matrix.v }}", "{run: make lint, if: runner.os == 'Windows'}"),
				"runs-on: ubuntu-latest", "runs-on: ${{ matrix.os }}", 1)},
			"test: make test V=3",
		},
		"a composite action": {
			files{
				ciFile: oneJob("", "{uses: ./.github/check, with: {what: unit}}"),
				".github/check/action.yml": "inputs: {what: {}, level: {default: 2}}\nruns:\n  using: composite\n  steps:\n" +
					"  - run: make test-${{ inputs.what }} L=${{ inputs.level }}\n    shell: bash",
			},
			"test: make test-unit L=2",
		},
		"a reusable workflow": {
			files{
				ciFile: "on: [push]\njobs: {all: {uses: ./.github/workflows/shared.yml, with: {flags: --all}}}",
				".github/workflows/shared.yml": strings.Replace(oneJob("", "run: cargo test ${{ inputs.flags }}"),
					"pull_request", "{workflow_call: {inputs: {flags: {}}}}", 1),
			},
			"test: cargo test --all",
		},
		"a linter's action": {
			files{ciFile: oneJob("", "{uses: golangci/golangci-lint-action@v8, with: {args: --fast}}", "run: make test")},
			"lint: golangci-lint run --fast\ntest: make test",
		},
		"a check on generated code stays with what generates it": {
			files{ciFile: oneJob("", "run: go generate ./...", "run: git diff --exit-code", "run: make test")},
			"check: go generate ./... && git diff --exit-code\ntest: make test",
		},
		"what a step leaves for the later ones": {
			files{ciFile: oneJob("", `run: echo "MODE=strict" >> $GITHUB_ENV`, "run: make test")},
			`test: export "MODE=strict" && make test`,
		},
		"every shard of the tests": {
			files{ciFile: oneJob("strategy: {matrix: {part: [api, web]}}", "run: make build", "run: pytest ${{ matrix.part }}")},
			"build:ci: make build\ntest:ci: pytest api\nbuild:ci-cell-2: make build\ntest:ci-cell-2: pytest web",
		},
		"a script that keeps count of its failures": {
			files{ciFile: oneJob("", `run: "bad=0\npytest || bad=1\nexit $bad"`)},
			"test: bash -ec 'bad=0\npytest || bad=1\nexit $bad'",
		},
		"a shell's own pipefail": {
			files{ciFile: oneJob("", "{run: pytest | tee log, shell: 'bash -eo pipefail {0}'}")},
			"test: bash -ec 'set -o pipefail\npytest | tee log'",
		},
		"tests in a step that is named like an install": {
			files{ciFile: oneJob("", `{name: Install and run, run: "npm ci\nnpm test"}`)}, "setup: npm ci\ntest: npm test",
		},
		"tests whose output is kept": {files{ciFile: oneJob("", "run: out=$(pytest)")}, "test: out=$(pytest)"},
		"tests in a loop that does more": {
			files{ciFile: oneJob("", "run: for d in a; do git fetch; pytest $d; done")},
			"test: bash -ec 'for d in a; do git fetch; pytest $d; done'",
		},
		"tests of deployment": {files{ciFile: oneJob("", "run: pytest test_publish.py")}, "test: pytest test_publish.py"},
		"a generator that is two steps before its check": {
			files{ciFile: oneJob("", "run: make generate", "run: make fmt", "run: git diff --exit-code")},
			"check: make generate\nformat: make generate && make fmt && git diff --exit-code",
		},
		"an expression for what a step has set": {
			files{ciFile: oneJob("", "run: echo ALL=a >> $GITHUB_ENV", "run: pytest ${{ env.ALL }}")},
			"test: export ALL=a && pytest ${ALL}",
		},
		"a filter in GitHub's own syntax": {
			files{ciFile: strings.Replace(oneJob("", "run: pytest"), "pull_request", "{push: {paths: ['**.jsx?']}}", 1)},
			"test: pytest",
		},
		"Make keeps the settings' flags for Go": {
			files{"go.work": "", ciFile: oneJob("", "run: make test")}, `test: GOFLAGS="$GOFLAGS -test.v" make test`,
		},
		"checks before an action that only GitHub has": {
			files{ciFile: oneJob("", "run: prettier --check .", "uses: someone/spelling@v1")}, "format: prettier --check .",
		},
		"tox": {
			files{ciFile: oneJob("", "run: pip install tox", "run: tox")},
			"setup: (python3 -m venv .git/tools) && { pip install tox || true; } && { tox run --notest || true; }\ntest: tox",
		},
		"Ruby's set-up action": {
			files{ciFile: oneJob("", "{uses: ruby/setup-ruby@v1, with: {bundler-cache: true}}", "run: bundle exec rspec")},
			"setup: bundle install\ntest: bundle exec rspec",
		},
		"the set-up for coding agents": {
			files{ciFile: oneJob("", "run: make test"), ".github/workflows/copilot-setup-steps.yml": strings.Replace(
				oneJob("", "run: ./bootstrap"), "pull_request", "workflow_dispatch", 1)},
			"setup: { ./bootstrap || true; }\ntest: make test",
		},
		"a workflow with no tests adds to the manifests' gates": {
			files{"Makefile": "test:\n\ttrue", ciFile: oneJob("", "run: shellcheck run.sh")},
			"lint: shellcheck run.sh\ntest: make test",
		},
		"a workflow that pull requests do not start": {
			files{ciFile: strings.Replace(oneJob("", "run: make test"), "pull_request", "{push: {tags: [v*]}}", 1)}, "",
		},
		"a file as Windows saves it": {
			files{ciFile: "\ufeff" +
				strings.ReplaceAll(oneJob("", "run: |\n        make lint\n        make test"), "\n", "\r\n")},
			"lint: make lint\ntest: make test",
		},
	} {
		t.Run(name, func(t *testing.T) { equal(t, outline(Resolve(evidence.Build{}, c.files.tree())), c.want) })
	}
}

func TestWhatOnlyCICanRunIsNamedAndNeverRun(t *testing.T) {
	cross := strings.Replace(oneJob("", "run: go build ./..."), "ci:", "cross:", 1)
	equal(t, outline(Resolve(evidence.Build{}, files{ciFile: cross}.tree())), "")
	for _, c := range []struct{ keys, step, why string }{
		{"", "run: npm publish", "deploys or publishes"},
		{"", "run: make test && ./scripts/deploy.sh", "deploys or publishes"},
		{"", "{name: Deploy the preview, run: make it}", "deploys or publishes"},
		{"environment: production", "run: make test", "deploys or publishes"},
		{"", "run: pnpm --filter web run deploy", "deploys or publishes"},
		{"", "run: terraform -chdir=infra apply", "deploys or publishes"},
		{"", "run: helm -n prod upgrade shop .", "deploys or publishes"},
		{"", "run: npx vercel@latest --prod", "deploys or publishes"},
		{"", "run: ./gradlew build publishToSonatype", "deploys or publishes"},
		{"", "run: git -C site push", "deploys or publishes"},
		{"", "run: mvn -B -ntp -q -DskipTests deploy", "deploys or publishes"},
		{"", "run: curl --request POST example.invalid", "deploys or publishes"},
		{"", "{run: ./announce, if: steps.release.outputs.made}", "only CI's own run has"},
		{"", "run: curl -X POST example.invalid", "deploys or publishes"},
		{"", "run: make test K=${{ secrets.KEY }}", "needs a secret"},
		{"", "{run: make test, env: {K: '${{ github.token }}'}}", "needs a secret"},
		{"env: {K: '${{ toJSON(secrets) }}'}", "run: make test A=$K", "needs a secret"},
		{"", "run: make test T=${{ github.event.pull_request.title }}", "only CI's own run has"},
		{"env: {T: '${{ github.head_ref }}'}", "run: make test A=$T", "only CI's own run has"},
		{"", "{run: make test, working-directory: ../..}", "runs in the repository"},
		{"", "{run: make test, shell: pwsh}", "not a shell script"},
		{"", "run: docker compose run tests", "needs containers"},
		{"", "run: sudo make test", "needs root"},
		{"services: {db: {image: postgres}}", "run: make test", "service containers"},
		{"", "uses: someone/tests@v1", "only GitHub can run"},
		{"", "uses: ./../../etc", "only GitHub can run"},
	} {
		b := Resolve(evidence.Build{}, files{ciFile: oneJob(c.keys, c.step)}.tree())
		if left := fmt.Sprint(b.LeftToCI); outline(b) != "" || !strings.Contains(left, c.why) {
			t.Errorf("%s %s runs %q and leaves %s, want it left because %s", c.keys, c.step, outline(b), left, c.why)
		}
	}
}

func TestWorkflowsThatNeverEndAreCutShort(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for _, tree := range []files{
		{ciFile: bomb.String() + oneJob("env: {A: *a40}", "run: make test")},
		{ciFile: "on: pull_request\njobs: {a: {uses: ./" + ciFile + "}, b: {uses: ./" + ciFile + "}}"},
		{ciFile: oneJob("", "uses: ./a"), "a/action.yml": "runs: {using: composite, steps: [{uses: ./a}, {uses: ./a}]}"},
	} {
		if b := Resolve(evidence.Build{}, tree.tree()); len(b.Gates) > 0 || len(b.LeftToCI) == 0 {
			t.Errorf("%v gave %+v", tree, b)
		}
	}
}

func TestSettingsWinOverWorkflows(t *testing.T) {
	tree := files{"Makefile": "test:\n\ttrue",
		ciFile: oneJob("", "run: npm ci", "run: npm run lint", "run: npm test")}.tree()
	equal(t, outline(Resolve(evidence.Build{OnlyManifests: true}, tree)), "test: make test")
	own := Resolve(evidence.Build{Setup: "./prepare", Gates: []evidence.Gate{{Name: "test", Command: "./suite"}}}, tree)
	equal(t, outline(own), "setup: ./prepare\nlint: npm run lint\ntest: ./suite")
	equal(t, collect.Texts(own.Gates, evidence.Gate.Source), []string{"ci.yml, job ci", "the settings"})
}

func TestADevContainerComesBeforeTheManifests(t *testing.T) {
	builds := Candidates(evidence.Build{}, files{"Makefile": "test:\n\ttrue", ".devcontainer/devcontainer.json": `{
		"image": "example.test/tools:1", // with a comment
		"postCreateCommand": ["./bootstrap", "a b"],
	}`}.tree())
	equal(t, collect.Texts(builds, func(b evidence.Build) string { return b.Image + "|" + b.Setup }),
		[]string{"example.test/tools:1|{ ./bootstrap 'a b' || true; }", "|{ ./bootstrap 'a b' || true; }", "|"})
}

func TestTheVersionsThatARepositoryNames(t *testing.T) {
	node := files{"package.json": named("a", "")}
	for want, tree := range map[string]files{
		"node [24.1.0] .nvmrc":                node.with(files{".nvmrc": "\ufeffv24.1.0\r\n"}),
		"node [>=20] package.json":            {"package.json": named("a", `, "engines": {"node": ">=20"}`)},
		"node [] ":                            node.with(files{".nvmrc": "lts/*"}),
		"node [] , pnpm [9.1.0] package.json": {"package.json": named("a", `, "packageManager": "pnpm@9.1.0+sha512.0"`)},
		"node [22] .tool-versions":            {".tool-versions": "# tools\nnodejs 22 # why\nunknown 1"},
		"node [26] ci.yml, job ci": {ciFile: oneJob("",
			"{uses: pnpm/setup@v1, with: {runtime: node@26}}", "run: npm test")},
		"go [1.22] mise.toml": {"mise.toml": "[tools]\ngo = { version = '1.22' }"},
		"node [24 22] ci.yml, job ci": node.with(files{".nvmrc": "18", ciFile: oneJob("strategy: {matrix: {n: [22, 24]}}",
			"{uses: actions/setup-node@v4, with: {node-version: '${{ matrix.n }}'}}", "run: npm test")}),
	} {
		got := collect.Texts(Resolve(evidence.Build{}, tree.tree()).Tools, func(t evidence.Tool) string {
			return fmt.Sprint(t.Name, " ", t.Versions, " ", t.From)
		})
		equal(t, strings.Join(got, ", "), want)
	}
}

func TestEcosystemsWithNoWorkflow(t *testing.T) {
	for want, tree := range map[string]files{
		"bundle exec rspec":  {"Gemfile": "", "spec/a_spec.rb": ""},
		"vendor/bin/phpunit": {"composer.json": "{}", "phpunit.xml.dist": ""},
		"dotnet test":        {"a.sln": ""},
		"deno test":          {"deno.json": "{}", "a_test.ts": ""},
		"bun run test":       {"package.json": named("a", ""), "bun.lock": ""},
		"ctest":              {"CMakeLists.txt": "", "support/build.gradle": "android { externalNativeBuild {} }"},
	} {
		if got := outline(Resolve(evidence.Build{}, tree.tree())); !strings.Contains(got, "test: "+want) {
			t.Errorf("%v gave:\n%s", tree, got)
		}
	}
}
