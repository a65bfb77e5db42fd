package language

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
)

// JavaScript includes TypeScript. Its lexer also reads JSON.
var JavaScript = &Language{
	Name: "JavaScript", Extensions: strings.Fields(".js .jsx .mjs .cjs .ts .tsx .mts .cts"),
	Detection: Detection{ // no OwnCode, since a script may reach anywhere
		Stack: nodeStack, Manifests: []string{"package.json", "pnpm-workspace.yaml"}, Detect: nodeProjects,
		BuildFiles: `package(-lock)?\.json|pnpm-lock\.yaml`,
	},
	Output: Output{
		Parsers:     func() []testrun.Parser { return []testrun.Parser{new(tap), new(nodeSpec), new(jest), new(vitest)} },
		RanTests:    mochaRanTests,
		TestCommand: `jest|vitest|mocha|--test|(npm|pnpm|yarn|\w+-scripts) test\S*`,
		NoTests:     `^No tests? (files )?found|^\s*0 passing\b|^[#ℹ] pass 0$`,
		Error: `\s*(?:not ok|✖|●) | ?FAIL |(?:# )?[A-Z]\w+Error\b.*: |` +
			`\S+\(\d+,\d+\): error|\S+ - error TS|\s+\d+:\d+\s+error `, // tsc and ESLint
		Failure:    `\s*(?:not ok |✖ |● |FAIL\s)`,
		BuildError: `\bSyntaxError\b|Cannot find (module|package)|error TS\d+|Test suite failed to run|Failed Suites`,
		Outage: `^npm (?:ERR!|error) code (?:E50[0234]|ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENOSPC)$|` +
			`^(?:error (?:Error: |An unexpected error occurred: ")https?://|\s*ERR_PNPM_\w*FETCH).*` + testrun.Outage,
		LoadFailure: `^(\S+ > )?\S+\.[cm]?[jt]sx?$`,
	},
	Tests: Tests{
		Reader: &source.Reader{
			Lex: source.Syntax{
				LineComment: "//", BlockComments: true, Quote: regexp.MustCompile(`^['"]`), Templates: true, Regexps: true,
			}.Lex,
			Parse: readJavaScript,
			Suppression: regexp.MustCompile(`^/[/*]+\s*(@ts-(ignore|nocheck|expect-error)|` +
				`(es|ox)lint-disable[\w-]*( +[\w@][\w@/-]*(, *[\w@/-]+)*)?|eslint [\w@/-]+: *"?(off|0)|` +
				`tslint:disable\S*|biome-ignore\S* [\w/]+|deno-lint-ignore\S*)`),
			BracelessIf:    true,
			ChainedAsserts: []string{"expect", "should"},
			CallMarks:      jsSubtestMarks,
		},
		Runners: []Runner{
			runner(`(?:node --test|(?:npx )?(?:jest|vitest run))(?: --(?:test-reporter=\w+|verbose|ci))*)`, testFiles),
		},
		Settings: []SettingsFile{
			settings(`\.eslintrc.*|\.eslintignore|(eslint|jest|vitest|ava|playwright)\.config\.\w+`, ``),
			settings(`\.mocharc\.\w+|\.(nyc|c8)rc.*|biome\.jsonc?|tsconfig.*\.json`, ``),
			settings(`vite\.config\.\w+`, `^test\.`),
			settings(`package\.json`, `^(jest|mocha|ava|nyc|c8|eslintConfig|eslintIgnore)\b`),
			settings(`\.npmrc`, `^(script-shell|node-options)`),
		},
		Tricks: []Trick{
			trick(`\bprocess\.(exit\(0?\)|exitCode = 0)`, exitsWithSuccess),
			trick(`\b(global|globalThis)\.(expect|it|test) = |\bassert\.\w+ = `, "now replaces the runner's own functions"),
		},
		Bypass: `\bNODE_OPTIONS ?=|^(npm|npx|node) ?\(\)`,
	},
	Toolchain: Toolchain{
		Caches: []Cache{
			{"npm_config_cache", "npm"}, {"PNPM_HOME", "pnpm"}, {"YARN_GLOBAL_FOLDER", "yarn"}, {"COREPACK_HOME", "corepack"},
		},
		ProxyVariables: []string{"YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"},
		CAVariables:    []string{"NODE_EXTRA_CA_CERTS", "npm_config_cafile"},
		Dependencies:   []string{"node_modules"},
	},
}

const nodeStack = "node"
