package run

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"colony.example/colony/internal/run/evidence"
)

// These rules spend less on small work.

const (
	smallWords, smallCharacters = 60, 500 // the second is for scripts that put no spaces between words
	trivialLines, trivialFiles  = 10, 2
)

var (
	namesCode  = regexp.MustCompile("`[^`]+`" + `|\w\(\)|\b[\w/-]{2,}\.[a-z]{1,4}\b`)
	address    = regexp.MustCompile(`https?://\S+`)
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
	if r.Work.Plan != nil || r.Request.small() || specIsComplete {
		return nil
	}
	return r.Policy.Personas
}

// DiffSize is how much there is for reviewers to read.
type DiffSize struct {
	Paths  []string
	Lines  int
	Binary bool
}

func (d DiffSize) trivial() bool {
	isCode := func(name string) bool { return !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name)) }
	return (len(d.Paths) <= trivialFiles && d.Lines <= trivialLines && !d.Binary) || !slices.ContainsFunc(d.Paths, isCode)
}

// Panel is all the reviewers, or only the first when little is new since Colony's last delivery.
// Within a run a panel never shrinks: whoever raised a finding checks its fix.
func (r Run) Panel(unreviewed DiffSize) []Persona {
	w, reviewers := r.Work, r.Policy.Reviewers()
	hadPanel := slices.ContainsFunc(w.Rounds, func(round evidence.Round) bool { return len(round.Verdicts) > 1 })
	if !hadPanel && (unreviewed.trivial() || (w.Merging() && len(w.Conflicts) <= trivialFiles)) {
		return reviewers[:1]
	}
	return reviewers
}
