package spec

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Ref names an issue or a pull request.
type Ref struct {
	Repo   string // owner/name, or empty for the spec's own repository
	Number int
}

const (
	repoName    = `([A-Za-z0-9][\w-]*/[\w.-]+)`
	issueNumber = `([1-9]\d{0,8})\b`
)

var (
	// A link's text goes with its address, which alone says where the issue is.
	issueURL = `(?:\[[^\[\]]*\]\()?https?://[^/\s]+/` + repoName + `/(?:issues|pull)/` + issueNumber
	issueRef = regexp.MustCompile(issueURL + `|(?:\b` + repoName + `|\B)#` + issueNumber)
	// nearRef is an attempt at a reference, such as shop#12, or the 13 of "#12, 13".
	nearRef = regexp.MustCompile(`#\d|(?i:gh)-\d|/issues/|(,|\band)\s*\d+\s*(,|\.?$)`)
)

func (b *builder) addDependencies(it item) {
	sentence := it.sentence()
	matches := issueRef.FindAllStringSubmatch(sentence, -1)
	if matches == nil || nearRef.MatchString(issueRef.ReplaceAllString(sentence, " ")) {
		b.reject(sentence, "Name each issue as #12, owner/name#12 or by its URL, or write \"none\".")
	}
	for _, match := range matches {
		number, _ := strconv.Atoi(match[2] + match[4]) // Nine digits always fit.
		if ref := (Ref{match[1] + match[3], number}); !slices.Contains(b.DependsOn, ref) {
			b.DependsOn = append(b.DependsOn, ref)
		}
	}
}

var (
	link      = regexp.MustCompile(`\[[^\[\]]*\]\(([^()]*)\)`)
	remark    = regexp.MustCompile(`\s\(.*\)|\s[-–—]\s.*|:\s.*`)
	separator = regexp.MustCompile(`[,;]|\band\b`)
)

func (b *builder) addFiles(it item, find func(string) string) {
	sentence := link.ReplaceAllString(it.sentence(), "$1")
	names := []string{sentence} // it may be a title with a comma in it
	if find(sentence) == "" {
		names = separator.Split(remark.ReplaceAllString(sentence, ""), -1)
	}
	for _, name := range names {
		switch file := find(name); {
		case strings.TrimSpace(name) == "" || slices.Contains(b.After, file):
		case file == "":
			b.reject(it.sentence(), "%q does not name exactly one other spec in the folder. "+
				"Name each spec by its file, or write \"none\".", strings.TrimSpace(name))
		default:
			b.After = append(b.After, file)
		}
	}
}
