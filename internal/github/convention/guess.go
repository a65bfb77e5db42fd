package convention

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
)

var (
	typeSynonyms = map[string]string{
		"feature": "feat", "bug": "fix", "bugfix": "fix", "hotfix": "fix", "doc": "docs", "tests": "test",
	}

	// A change has one of these types if all its paths match.
	docFile   = regexp.MustCompile(`(?i)\.(md|mdx|rst|adoc)$|^docs?/`)
	testFile  = regexp.MustCompile(`(^|/)(tests?|__tests__|testdata|spec)/|(^|/)test_[^/]*$|[._-](test|spec)\.\w+$`)
	ciFile    = regexp.MustCompile(`^\.(github|circleci|buildkite|ci)/`)
	buildFile = language.AnyOf(`(^|/)%s$`, func(l *language.Language) []string { return l.BuildFiles })

	typesByWord = []typeSign{
		{"revert", regexp.MustCompile(`(?i)^revert`)},
		{"fix", fixingVerb},
		{"feat", regexp.MustCompile(`(?i)^(add|implement|support|introduce|allow|enable|create|expose|let)`)},
		{"perf", regexp.MustCompile(`(?i)^(speed|optimi[sz]e)|\bfaster\b`)},
		{"refactor", regexp.MustCompile(`(?i)^(refactor|rename|move|extract|simplify|split|clean|tidy)`)},
		{"chore", regexp.MustCompile(`(?i)^(bump|upgrade|merge|format)\b`)},
		{"fix", regexp.MustCompile(`(?i)\b(bug|crash|panic|leak|race|wrong|incorrect|broken|fail|regression)(e?s)?\b`)},
	}
)

type typeSign struct {
	name string
	sign *regexp.Regexp
}

// likelyTypes lists conventional types for a change, the best first.
func likelyTypes(text string, paths []string) []string {
	for _, t := range []typeSign{{"docs", docFile}, {"test", testFile}, {"ci", ciFile}, {"build", buildFile()}} {
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(p string) bool { return !t.sign.MatchString(p) }) {
			return []string{t.name, "chore"}
		}
	}
	for _, t := range typesByWord {
		if t.sign.MatchString(text) {
			return []string{t.name, "chore"}
		}
	}
	return []string{"feat", "chore"}
}

var (
	notInArea = regexp.MustCompile(`[^\w./-]+`)
	// wrappers are folders that hold the areas and are not one.
	wrappers = regexp.MustCompile(`^((src|lib|pkg|internal|packages|crates|apps)/)+`)
)

// areaOf names the part of a repository that a change is about, by a known area where one fits.
func areaOf(paths, known []string) string {
	notCode := func(p string) bool { return docFile.MatchString(p) || testFile.MatchString(p) }
	if code := slices.DeleteFunc(slices.Clone(paths), notCode); len(code) > 0 {
		paths = code
	}
	common := ""
	for i, p := range paths {
		if i == 0 {
			common = path.Dir(path.Clean("/" + p))
		}
		for common != "/" && !strings.HasPrefix("/"+p, common+"/") {
			common = path.Dir(common)
		}
	}
	if len(paths) == 1 && (common == "/" || wrappers.ReplaceAllString(common[1:]+"/", "") == "") {
		common = "/" + strings.TrimSuffix(paths[0], path.Ext(paths[0]))
	}
	// The known area that reaches deepest into the folder's path, and of those the longest.
	best, end := "", 0
	for _, area := range known {
		i := strings.LastIndex(common+"/", "/"+area+"/")
		if i >= 0 && (i+len(area) > end || i+len(area) == end && len(area) > len(best)) {
			best, end = area, i+len(area)
		}
	}
	if best == "" {
		folder, _, _ := strings.Cut(wrappers.ReplaceAllString(strings.TrimPrefix(common, "/"), "")+"/", "/src/")
		best = notInArea.ReplaceAllString(strings.TrimSuffix(folder, "/"), "-")
	}
	switch {
	case best != "" && !isOnlyAType(best):
		return best
	case slices.Contains(known, "*"):
		return "*"
	}
	return "all"
}
