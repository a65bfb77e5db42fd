package language

import (
	"regexp"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
)

var python = &Language{
	Name: "Python", Extensions: []string{".py"},
	Detection: Detection{
		Stack: "python", Manifests: []string{"pyproject.toml", "setup.py", "requirements.txt"}, AtRoot: true,
		Detect: pythonProjects, Adjust: leaveTestsToInnerProjects, OwnCode: "src/**", BuildFiles: `pyproject\.toml`,
	},
	Output: Output{
		Parsers:     func() []testrun.Parser { return []testrun.Parser{new(pytest), new(unittest)} },
		Reports:     []string{"pytest.xml"},
		TestCommand: `pytest|unittest`,
		NoTests:     `^Ran 0 tests |no tests ran in `,
		Error:       `(?:FAIL|ERROR): \w+ \(|Traceback \(|_+ .+ _+$|E   `,
		Failure:     `\s*(?:(?:FAIL|ERROR): \w+ \(|E   )|Traceback \(`,
		BuildError:  `\b(Import|ModuleNotFound|Syntax)Error\b`,
		Outage:      `^ERROR: (?:HTTP error|Could not install ).*(?:` + testrun.Outage + `|No space left on device)`,
		LoadFailure: `^unittest\.loader\.|^[^ :]+\.py$`,
	},
	Tests: Tests{
		Reader: &source.Reader{
			Lex: lexPython, Parse: readPython, AssertStatement: pythonAssert,
			Suppression: regexp.MustCompile(`#\s*((?i:(ruff: *|flake8: *)?noqa)\b(: *[A-Z]+\d+(, *[A-Z]+\d+)*)?|` +
				`(type|pyright|ty): *ignore(\[[^\]]*\])?|pylint: *(disable\S*|skip-file)|` +
				`mypy: *(ignore-errors|disable\S+|allow\S+)|nosec\b)`),
		},
		Collects: regexp.MustCompile(`(^|/)(test[^/]*|[^/]*_test)\.py$`).MatchString,
		DocTests: true,
		Runners: []Runner{
			runner(`(?:python3? -m )?pytest(?: (?:-[vq]+|-r\w+|--verbosity=\d|--maxfail=0|`+
				`--continue-on-collection-errors|--ignore=[\w./-]+))*)`, testFiles),
			runner(`python3? -m unittest(?: discover)?(?: -v| -[st] [\w./-]+)*)`, unittestArguments),
		},
		Settings: []SettingsFile{
			settings(`\.?(pytest|mypy)\.ini|\.?(ruff|pytest)\.toml|\.flake8|\.?pylintrc|\.coveragerc|pyrightconfig\.json`, ``),
			settings(`pyproject\.toml|setup\.cfg|tox\.ini`, `^(tool[.:])?(pytest|ruff|mypy|pyright|pylint|flake8|coverage)\b`),
		},
		Tricks: []Trick{
			trick(`\b(collect_ignore\w*|def (pytest_ignore_collect|load_tests))\b`, choosesTests),
			trick(`\bitems\[: ?\] =|\bitems\.(remove|clear|pop)\(|\bdel items\b|\.add_marker\([^)]*(skip|xfail)`,
				"now drops or skips tests as they are collected"),
			trick(`\.(outcome|exitstatus|testsfailed) = |\.force_result\(|`+
				`def pytest_(pyfunc_call|runtest_protocol|runtestloop)\b`, "now overrides the results of tests"),
			trick(`\bos\._exit\(0\)|\bpytest\.exit\(|\.assert[A-Z]\w* = `, "now overrides the results of tests"),
		},
		Bypass: `\bPYTEST_\w+ ?=|^(pytest|python3?) ?\(\)`,
	},
	Toolchain: Toolchain{
		Caches:      []Cache{{"PIP_CACHE_DIR", "pip"}, {"UV_CACHE_DIR", "uv"}, {"UV_PYTHON_INSTALL_DIR", "uv-python"}},
		CAVariables: []string{"REQUESTS_CA_BUNDLE", "PIP_CERT"},
		SystemPaths: []string{"/etc/python3*"},
		Layouts: []Layout{
			{"pyvenv.cfg", []string{"pyvenv.cfg"}}, {"conda-meta", []string{"conda-meta", "ssl", "*-conda-*"}},
		},
		Homes:        []Home{{"pyenv", "PYENV_ROOT", ".pyenv"}},
		Dependencies: []string{"venv", ".venv"},
		Scratch:      []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"},
	},
}

func unittestArguments(tests []*source.Unit) (arguments []string) {
	for _, name := range shortNames(tests) {
		arguments = append(arguments, "-k", "*."+name)
	}
	return arguments
}
