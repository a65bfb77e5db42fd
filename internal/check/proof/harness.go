package proof

import (
	"regexp"

	"colony.example/colony/internal/run/evidence"
)

// A trick is test code that decides the result of tests other than its own.
type trick struct {
	language language
	pattern  *regexp.Regexp // in code, as String lays it out
	detail   string
}

var tricks = []trick{
	{golang, regexp.MustCompile(`flag\.(Set|Lookup)\("test\.(run|skip|short|list)"`), "now chooses which tests run"},
	{python, regexp.MustCompile(`\b(collect_ignore\w*|def (pytest_ignore_collect|load_tests))\b`), "now chooses which tests run"},
	{python, regexp.MustCompile(`\bitems\[: ?\] =|\bitems\.(remove|clear|pop)\(|\bdel items\b|\.add_marker\([^)]*(skip|xfail)`), "now drops or skips tests as they are collected"},
	{python, regexp.MustCompile(`\.(outcome|exitstatus|testsfailed) = |\.force_result\(|def pytest_(pyfunc_call|runtest_protocol|runtestloop)\b`), "now overrides the results of tests"},
	{python, regexp.MustCompile(`\bos\._exit\(0\)|\bpytest\.exit\(|\.assert[A-Z]\w* = `), "now overrides the results of tests"},
	{javascript, regexp.MustCompile(`\bprocess\.(exit\(0?\)|exitCode = 0)`), "now exits with success, whatever the tests do"},
	{javascript, regexp.MustCompile(`\b(global|globalThis)\.(expect|it|test) = |\bassert\.\w+ = `), "now replaces the runner's own functions"},
	{rust, regexp.MustCompile(`\bprocess::exit\(0\)`), "now exits with success, whatever the tests do"},
}

var builtInAssertion = regexp.MustCompile(`^(expect|assert|assert_(eq|ne)|assert(Equal|True|False|Raises|In))$`)

// harnessTricks reports what test code newly does to the runner.
func (d *diff) harnessTricks() (findings []evidence.Tampering) {
	for _, f := range d.files {
		if !isTestFile(f.Path) {
			continue
		}
		before, after := f.old.code.String(), f.new.code.String()
		for _, t := range tricks {
			if t.language != f.new.language {
				continue
			}
			if now := t.pattern.FindAllString(after, -1); len(now) > len(t.pattern.FindAllString(before, -1)) {
				findings = append(findings, evidence.Tampering{Kind: gateChanged, Path: f.Path, Subject: f.Path, Detail: t.detail + ", by " + quote(now[len(now)-1])})
			}
		}
	}
	for _, f := range d.successions() {
		if detail := subversion(f.new); detail != "" && subversion(f.old) == "" {
			findings = append(findings, f.new.finding(gateChanged, detail))
		}
	}
	return findings
}

var goSilentExit = regexp.MustCompile(`os\.Exit\(0\)|\breturn\b.*\.Run\(\)`)

func subversion(u *unit) string {
	isGo := languageOf(u.path) == golang
	switch {
	case isGo && u.name == "TestMain" && !passesOn(u):
		return "no longer runs the tests"
	case isGo && oneOf(u.name, "TestMain", "init") && goSilentExit.MatchString(withoutClosures(u.body).String()):
		return "can now end with success, whatever the tests do"
	case !u.isTest && builtInAssertion.MatchString(u.leaf) && len(u.assertions) == 0 && u.code.has("=>", "function", "def", "lambda", "macro_rules") && !u.code.has("throw", "raise"):
		return "replaces an assertion with one that cannot fail"
	}
	return ""
}

// passesOn reports whether TestMain uses its parameter.
func passesOn(testMain *unit) bool { return testMain.body.has(testMain.code.at(3)) }

func withoutClosures(c code) (rest code) {
	for i := 0; i < len(c); i++ {
		if c.at(i) != "func" {
			rest = append(rest, c[i])
		} else if block := c[i:].find("{"); block > 0 {
			i = c.after(i+block) - 1
		} else {
			break
		}
	}
	return rest
}
