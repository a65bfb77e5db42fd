// Package spec reads the text of a task: what is required, how to tell that it
// is done, and what must be left alone.
package spec

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
)

//go:embed words.toml
var wordsFile string

// words are those that the linter knows.
var words = datafile.Lazy[struct {
	Vague, English, Pointer, WellKnownFile *regexp.Regexp

	BanWords, WhenWords, ShellLanguages, Stateful, Builtins collect.Set
}](wordsFile)

// A Spec is the part of a task that Colony can hold an agent to.
type Spec struct {
	Priority     int // the lowest is the most urgent; Normal unless the spec says otherwise
	DependsOn    []Ref
	After        []string // in place of that for a file: the other files that it depends on
	Criteria     []evidence.Criterion
	Exclusions   []string // every item, as text for agents
	Excluded     []string // the paths among them, as doublestar globs from the repository's root
	Verification []string // commands
	Problems     []Problem
}

// A Problem is something that the linter found. Its fields are plain text.
type Problem struct {
	Error         bool // else a warning
	Item, Message string
}

// Parse reads and lints a spec. exists says whether a program is on the
// sandbox's PATH or in the repository.
func Parse(markdown string, exists func(program string) bool) Spec {
	return ParseFile(markdown, exists, nil)
}

// ParseFile is Parse for a spec that depends on other files, and not on issues.
// find returns the file that some words name, or nothing.
func ParseFile(markdown string, exists func(program string) bool, find func(words string) string) Spec {
	items, ok := readSections(markdown)
	if !ok {
		const message = "This text is too complex to read. Simplify its Markdown, or put what was pasted in a code block."
		return Spec{Priority: Normal, Problems: []Problem{{Error: true, Item: "The whole text", Message: message}}}
	}
	return build(items, exists, find)
}

// FromLists applies the rules of Parse to a planner's answer.
func FromLists(acceptance, excluded []string, exists func(program string) bool) Spec {
	return build(sections{criteria: listItems(acceptance), exclusions: listItems(excluded)}, exists, nil)
}

type builder struct {
	Spec
	exists    func(program string) bool
	globBytes int // the length of Excluded with its braces expanded
	matchWork int // spent on matching paths against it
}

func build(items sections, exists func(string) bool, find func(string) string) Spec {
	b := builder{exists: exists}
	b.setPriority(items[priority])
	for _, it := range items[dependsOn] {
		if find == nil {
			b.addDependencies(it)
		} else {
			b.addFiles(it, find)
		}
	}
	for _, it := range items[exclusions] {
		b.addExclusion(it)
	}
	for _, it := range items[requirements] {
		b.lintWording(it.sentence())
		b.lintContradiction(it.sentence())
	}
	for _, it := range items[criteria] {
		b.addCriterion(it)
	}
	for _, it := range items[verification] {
		b.addVerification(it)
	}
	return b.Spec
}

func (b *builder) lintWording(text string) {
	if match := words().Vague.FindStringSubmatch(withoutCode(text)); match != nil {
		b.warn(text, "%q is vague. Say what can be observed.", match[1])
	}
}

func (b *builder) warn(item, format string, args ...any) {
	b.Problems = append(b.Problems, Problem{Item: item, Message: fmt.Sprintf(format, args...)})
}

func (b *builder) reject(item, format string, args ...any) {
	b.Problems = append(b.Problems, Problem{Error: true, Item: item, Message: fmt.Sprintf(format, args...)})
}

// Complete reports whether a task is a spec that says both what is required and how to tell that it is done.
func Complete(body string) bool {
	items, ok := readSections(body)
	return ok && len(items[requirements]) > 0 && len(items[criteria]) > 0
}

// Freeze takes each part of a run's spec from the first that has it, so that the issue's own always stand.
func Freeze(specs ...Spec) (frozen run.Spec) {
	for _, s := range specs {
		if len(frozen.Criteria) == 0 {
			frozen.Criteria = s.Criteria
		}
		if len(frozen.Exclusions) == 0 {
			frozen.Exclusions, frozen.Excluded = s.Exclusions, s.Excluded
		}
		frozen.Verification = append(frozen.Verification, s.Verification...)
		for _, problem := range s.Problems {
			frozen.Warnings = append(frozen.Warnings, problem.Item+": "+problem.Message)
		}
	}
	return frozen
}

// Unwritten says which parts a spec leaves for a plan to write.
func (s Spec) Unwritten() run.ByAgent {
	return run.ByAgent{Criteria: len(s.Criteria) == 0, Exclusions: len(s.Exclusions) == 0}
}

// Err is nil for a spec that can be used.
func (s Spec) Err() (err error) {
	for _, problem := range s.Problems {
		if problem.Error {
			err = errors.Join(err, fmt.Errorf("%s: %s", problem.Item, problem.Message))
		}
	}
	return err
}
