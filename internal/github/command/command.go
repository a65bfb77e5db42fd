// Package command reads the /colony lines of a comment.
package command

import (
	_ "embed"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/datafile"
)

// Verb is what a command asks for.
type Verb string

// The verbs.
const (
	Build   Verb = "build"
	Plan    Verb = "plan"
	Spec    Verb = "spec"
	Split   Verb = "split"
	Approve Verb = "approve"
	FixCI   Verb = "fix-ci"
	Review  Verb = "review"
	Revise  Verb = "revise"
	Sync    Verb = "sync"
	Merge   Verb = "merge"
	Onboard Verb = "onboard"
	Learn   Verb = "learn"
	Lessons Verb = "lessons"
	Forget  Verb = "forget"
	Answer  Verb = "answer"
	Deliver Verb = "deliver"
	Status  Verb = "status"
	Pause   Verb = "pause"
	Resume  Verb = "resume"
	Cancel  Verb = "cancel"
	Retry   Verb = "retry"
	Budget  Verb = "budget"
	Waive   Verb = "waive"
	Ask     Verb = "ask"
	Help    Verb = "help"

	// Say is /colony followed by words that are no command.
	Say Verb = "say"
)

// Command is one /colony line.
type Command struct {
	Verb   Verb         `json:"verb"`             // empty when it was not recognised
	Text   string       `json:"text,omitempty"`   // the words, or the reason to waive
	Amount money.Amount `json:"amount,omitempty"` // the new budget
	Lesson int64        `json:"lesson,omitempty"` // the one to forget
	Base   string       `json:"base,omitempty"`   // the branch to build on
	Fix    bool         `json:"fix,omitempty"`
	Decide bool         `json:"decide,omitempty"`
	// Problem, when set, is why the command must not be carried out: Markdown
	// that is safe to post as the reply.
	Problem string `json:"problem,omitempty"`
}

// Entry defines one command.
type Entry struct {
	Verb      Verb
	Flow      run.Flow // of the run that it starts, if any
	Arguments string   // also says which options it takes
	Summary   string
}

// Syntax is plain text, such as "/colony budget <usd>".
func (e Entry) Syntax() string {
	return strings.TrimSpace(prefix + " " + string(e.Verb) + " " + e.Arguments)
}

func (e Entry) takes(option string) bool { return strings.Contains(e.Arguments, "--"+option) }

//go:embed commands.toml
var commandsFile string

var table = datafile.Lazy[struct{ Command []Entry }](commandsFile)

// Usage lists every command, in the order in which help shows them. The caller must not change the list.
func Usage() []Entry { return table().Command }

func (v Verb) entry() Entry {
	for _, e := range Usage() {
		if e.Verb == v {
			return e
		}
	}
	return Entry{}
}

// Starts returns the flow of the run that a command starts, if any, and the command's own part of the request.
func (c Command) Starts() (run.Flow, run.Request) {
	options := run.Request{Instruction: c.Text, Base: c.Base, Fix: c.Fix, Decide: c.Decide, Approval: c.Verb == Plan}
	return c.Verb.entry().Flow, options
}

// Again is the reverse of Starts: the command that asks for a new run like this one, with the same options.
// The branch in it is a person's text.
func Again(r run.Run) string {
	verb, asked := Verb(r.Flow), r.Request
	if asked.Approval {
		verb = Plan
	}
	line := prefix + " " + string(verb)
	if asked.Base != "" && verb.entry().takes("base") {
		line += " --base " + asked.Base
	}
	if asked.Fix {
		line += " --fix"
	}
	if asked.Decide {
		line += " --decide"
	}
	if verb == Revise || verb == Ask {
		line += " <text>"
	}
	return line
}
