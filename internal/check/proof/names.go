package proof

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// testNames recognises tests from the source in the names that runners give them.
type testNames struct {
	identifiers, titles collect.Set
	patterns            []*regexp.Regexp // for titles that are made as the tests run
}

const maxPatterns = 200

var (
	placeholder = regexp.MustCompile(`\$\{[^}]*\}|\$[\w.]+|%[sdifjop#]`)
	titleJoint  = regexp.MustCompile(` > | › `)
	nameJoint   = regexp.MustCompile(`::|[./ ]`)
)

func namesOf(tests []*source.Unit) testNames {
	names := testNames{identifiers: collect.Set{}, titles: collect.Set{}}
	for _, u := range tests {
		parts := placeholder.Split(u.ShortName, -1)
		switch {
		case !u.Titled:
			names.identifiers[u.ShortName] = true
		case len(parts) == 1:
			names.titles[u.ShortName] = true
		case len(names.patterns) < maxPatterns:
			if pattern, err := regexp.Compile(strings.Join(collect.Texts(parts, regexp.QuoteMeta), ".*") + "$"); err == nil {
				names.patterns = append(names.patterns, pattern)
			}
		}
	}
	return names
}

// find returns a key for the test that a runner's name stands for, or nothing.
func (n testNames) find(reported string) string {
	for _, title := range slices.Backward(titleJoint.Split(reported, -1)) {
		// Some reports join a suite and its test with only a space.
		for more := true; more; _, title, more = strings.Cut(title, " ") {
			if n.titles[title] {
				return title
			}
		}
	}
	for _, name := range slices.Backward(nameJoint.Split(parameters.ReplaceAllString(reported, ""), -1)) {
		if n.identifiers[name] {
			return name
		}
	}
	if i := slices.IndexFunc(n.patterns, func(p *regexp.Regexp) bool { return p.MatchString(reported) }); i >= 0 {
		return n.patterns[i].String()
	}
	return ""
}

func (n testNames) matches(reported string) bool { return n.find(reported) != "" }
