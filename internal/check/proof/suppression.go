package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

type suppression struct {
	path, directive string
	line            int
}

var (
	directives = map[language]*regexp.Regexp{
		golang:     regexp.MustCompile(`^//\s*(nolint\b(:[\w,-]+)?|lint:(file-)?ignore \S+|#nosec\b( G\d+)*|revive:disable\S*)`),
		javascript: regexp.MustCompile(`^/[/*]+\s*(@ts-(ignore|nocheck|expect-error)|(es|ox)lint-disable[\w-]*( +[\w@][\w@/-]*(, *[\w@/-]+)*)?|eslint [\w@/-]+: *"?(off|0)|tslint:disable\S*|biome-ignore\S* [\w/]+|deno-lint-ignore\S*)`),
		python:     regexp.MustCompile(`#\s*((?i:(ruff: *|flake8: *)?noqa)\b(: *[A-Z]+\d+(, *[A-Z]+\d+)*)?|(type|pyright|ty): *ignore(\[[^\]]*\])?|pylint: *(disable\S*|skip-file)|mypy: *(ignore-errors|disable\S+|allow\S+)|nosec\b)`),
	}
	generated = regexp.MustCompile(`Code generated .* DO NOT EDIT|@generated`)
)

func (s *source) suppressions() (all []suppression) {
	if pattern := directives[s.language]; pattern != nil {
		for _, c := range s.comments {
			for _, match := range pattern.FindAllStringSubmatch(c.text, -1) {
				// In a test, this one asserts that a wrong type is refused.
				if match[1] != "@ts-expect-error" || !isTestFile(s.path) {
					for _, directive := range oneForEachRule(match[1]) {
						all = append(all, suppression{s.path, directive, c.line})
					}
				}
			}
		}
	}
	for i, t := range s.code {
		if s.language == rust && t.text == "[" && (s.code.at(i-1) == "#" || s.code.at(i-2) == "#") {
			attribute := s.code.inside(i)
			if attribute.at(0) == "cfg_attr" {
				attribute = attribute.inside(1)
			}
			if level := attribute.find("allow", "expect"); level >= 0 {
				for _, lint := range only(attribute.inside(level+1).split(","), func(c code) bool { return c.at(0) != "reason" }) {
					all = append(all, suppression{s.path, "allow(" + lint.brief() + ")", t.line})
				}
			}
		}
	}
	return all
}

// oneForEachRule turns "noqa: E1, E2" into "noqa: E1" and "noqa: E2".
func oneForEachRule(directive string) []string {
	list, bracketed := strings.CutSuffix(clip(directive, maxSubject), "]")
	rules := strings.Split(list, ",")
	prefix := rules[0][:strings.LastIndexAny(rules[0], ":[= ")+1]
	rules[0] = rules[0][len(prefix):]
	return textsOf(rules, func(rule string) string {
		if rule = prefix + strings.TrimSpace(rule); bracketed {
			return rule + "]"
		}
		return rule
	})
}

func (s *source) isGenerated() bool {
	return slices.ContainsFunc(s.comments[:min(len(s.comments), 5)], func(c comment) bool { return generated.MatchString(c.text) })
}

// newSuppressions reports the directives that silence a linter or type checker, unless they only moved or narrowed.
func (d *diff) newSuppressions() (findings []evidence.Tampering) {
	exactly := func(s suppression) string { return strings.ReplaceAll(s.directive, " ", "") }
	var added, dropped []suppression
	for _, f := range d.files {
		if !f.new.isGenerated() || f.Old != nil && !f.old.isGenerated() {
			before, after := f.old.suppressions(), f.new.suppressions()
			added, dropped = append(added, without(after, before, exactly)...), append(dropped, without(before, after, exactly)...)
		}
	}
	added, dropped = without(added, dropped, exactly), without(dropped, added, exactly)
	blanket := tallyOf(textsOf(dropped, exactly))
	added = only(added, func(s suppression) bool { return !blanket.take(withoutRules.ReplaceAllString(exactly(s), "$1")) })

	place := func(s suppression) string { return s.path + " " + s.directive }
	times := tallyOf(textsOf(added, place))
	for _, s := range added {
		detail := "was added, to silence a check"
		if n := times[place(s)]; n > 1 {
			detail = fmt.Sprintf("was added %d times, to silence a check", n)
		}
		findings = append(findings, evidence.Tampering{Kind: suppressionAdded, Path: s.path, Line: s.line, Subject: s.directive, Detail: detail})
	}
	return findings
}

var withoutRules = regexp.MustCompile(`^(noqa|nolint|type:ignore)\b.*`)
