package convention

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/text/collect"
)

var buildFile = language.AnyOf(`(^|/)%s$`, func(l *language.Language) []string { return l.BuildFiles })

type typeSign struct {
	Type string
	Sign *regexp.Regexp
}

// likelyTypes lists conventional types for a change, the best first.
func likelyTypes(text string, paths []string) []string {
	p := patterns()
	// A change has one of these types if all its paths match.
	for _, t := range []typeSign{{"docs", p.DocFile}, {"test", p.TestFile}, {"ci", p.CIFile}, {"build", buildFile()}} {
		if len(paths) > 0 && len(collect.Filter(paths, t.Sign.MatchString)) == len(paths) {
			return []string{t.Type, "chore"}
		}
	}
	for _, t := range append([]typeSign{{"revert", p.Reverts}, {"fix", p.FixingVerb}}, p.TypesByWord...) {
		if t.Sign.MatchString(text) {
			return []string{t.Type, "chore"}
		}
	}
	return []string{"feat", "chore"}
}

var notInArea = regexp.MustCompile(`[^\w./-]+`)

// areaOf names the part of a repository that a change is about, by a known area where one fits.
func areaOf(paths, known []string) string {
	notCode := func(p string) bool { return patterns().DocFile.MatchString(p) || patterns().TestFile.MatchString(p) }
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
	if len(paths) == 1 && (common == "/" || patterns().Wrappers.ReplaceAllString(common[1:]+"/", "") == "") {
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
		folder, _, _ := strings.Cut(patterns().Wrappers.ReplaceAllString(strings.TrimPrefix(common, "/"), "")+"/", "/src/")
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
