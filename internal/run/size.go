package run

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// These rules spend less on small work.

const (
	smallWords, smallCharacters = 60, 500 // the second is for scripts that put no spaces between words
	trivialLines, trivialFiles  = 10, 2
	largeLines, largeFiles      = 400, 15
)

var (
	namesCode = regexp.MustCompile("`[^`]+`" + `|\w\(\)|\b[\w/-]{2,}\.[a-z]{1,4}\b`)
	address   = regexp.MustCompile(`https?://\S+`)
	// sensitive finds a word in a path, in any of the usual ways of joining words.
	sensitive = regexp.MustCompile(`(?:^|[^a-z])(o?auth[nz]?|authenticat\w*|authori[sz]\w*|login|sessions?|passwords?|` +
		`permissions?|acl|rbac|security|secrets?|credentials?|crypto?\w*|payments?|billing|migrations?|sandbox|` +
		`workflows|dockerfile)(?:$|[^a-z])`)
	wordStart  = regexp.MustCompile(`([a-z])([A-Z])`)
	namesChore = regexp.MustCompile(`(?i)\b(typos?|spelling|rename|bump)\b`)
)

// small reports whether a task is short and says exactly where to look.
// Shortness is not enough: "Add single sign-on" is short.
func (r Request) small() bool {
	task := address.ReplaceAllString(r.Title+"\n"+r.Body, "")
	short := len(strings.Fields(task)) <= smallWords && utf8.RuneCountInString(task) <= smallCharacters
	return short && (namesCode.MatchString(task) || namesChore.MatchString(task))
}

// Questioners lists the personas that question the task before its first plan: none, if it leaves little to ask.
func (r Run) Questioners(specIsComplete bool) []Persona {
	if !r.Work.Full() || r.Work.Plan != nil || r.Request.small() || specIsComplete {
		return nil
	}
	return r.Policy.Personas
}

// DiffSize is how much there is for reviewers to read.
type DiffSize struct {
	Paths     []string
	Lines     int
	Generated int // of those lines
	Binary    bool
}

func isCode(name string) bool {
	return !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name))
}

func (d DiffSize) trivial() bool {
	return (len(d.Paths) <= trivialFiles && d.Lines <= trivialLines && !d.Binary) || !slices.ContainsFunc(d.Paths, isCode)
}

// Panel picks the reviewers, and says why: all of them, or only the first. unreviewed is what is new since Colony's
// last review. Within a run a panel never shrinks: whoever raised a finding checks its fix.
func (r Run) Panel(unreviewed DiffSize) (_ []Persona, why string) {
	w, all := r.Work, r.Policy.Reviewers()
	if i := slices.IndexFunc(w.Rounds, func(round evidence.Round) bool { return len(round.Verdicts) > 1 }); i >= 0 {
		return all, w.Rounds[i].PanelWhy
	}
	small := unreviewed.trivial()
	if w.Merging() { // git made the rest
		small, unreviewed = small || len(w.Conflicts) <= trivialFiles, DiffSize{Paths: w.Conflicts}
	}
	code := collect.Filter(unreviewed.Paths, isCode)
	risky := slices.IndexFunc(code, func(name string) bool {
		return sensitive.MatchString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")))
	})
	switch {
	case w.Full() && small:
		return all[:1], "the change is very small"
	case w.Full():
		return all, "the route is full"
	case risky >= 0:
		return all, "the change touches " + code[risky]
	case len(w.Tampering())+len(w.Unwaived()) > 0:
		return all, "the change weakens a check or touches a protected path"
	case len(code) > largeFiles || (len(code) > 0 && unreviewed.Lines-unreviewed.Generated > largeLines):
		return all, "the change is large"
	case w.Route == PlannedRoute && !small:
		return all, "the change needed a plan"
	}
	return all[:1], "the change is neither large nor risky"
}
