// Package command reads the /colony lines of a comment.
package command

import (
	"strings"

	"colony.example/colony/internal/run/money"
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
	Help    Verb = "help"
)

// Command is one /colony line.
type Command struct {
	Verb   Verb         `json:"verb"`             // empty when it was not recognised
	Text   string       `json:"text,omitempty"`   // the answer, the revision, or the reason to waive
	Amount money.Amount `json:"amount,omitempty"` // the new budget
	Lesson int64        `json:"lesson,omitempty"` // the one to forget
	Base   string       `json:"base,omitempty"`   // the branch to build on
	Fix    bool         `json:"fix,omitempty"`
	Decide bool         `json:"decide,omitempty"`
	// Problem, when set, is why the command must not be carried out: Markdown
	// that is safe to post as the reply.
	Problem string `json:"problem,omitempty"`
}

// Entry describes one command to people.
type Entry struct {
	Verb    Verb
	Syntax  string // plain text, such as "/colony budget <usd>"
	Summary string
}

// Usage lists every command, in the order in which help shows them.
func Usage() []Entry {
	return []Entry{
		entry(Build, "[--base BRANCH]", "Plan, build, test and review this issue, then open a pull request."),
		entry(Plan, "[--base BRANCH]", "Start a build that waits for approval of its plan."),
		entry(Split, "", "Divide this issue into sub-issues, and build them in order."),
		entry(Approve, "", "Approve the plan, the split or the proposal."),
		entry(Spec, "", "Draft a spec from this issue, with questions."),
		entry(FixCI, "", "Find out why this pull request's CI is red, and fix it."),
		entry(Review, "[--fix] [--decide]", "Run the gates and review this pull request; apply the findings; say GO or NO-GO."),
		entry(Revise, "<text>", "Change this pull request as the text and its open threads ask."),
		entry(Sync, "", "Merge the base branch into this pull request, resolving conflicts."),
		entry(Merge, "", "Merge this pull request once it is judged GO and CI is green."),
		entry(Answer, "<text>", "Answer Colony's question, so that the run goes on."),
		entry(Deliver, "", "Deliver a stopped run's work as it is; a build's as a draft pull request."),
		entry(Status, "", "Say where the run stands and what it has cost."),
		entry(Pause, "", "Hold the run, keeping its work."),
		entry(Resume, "", "Go on with a paused run."),
		entry(Cancel, "", "End the run."),
		entry(Retry, "", "Try a stopped run again."),
		entry(Budget, "<usd>", "Set a new spending cap for the run, and resume it."),
		entry(Waive, "<reason>", "Accept the findings that hold the run, and no others."),
		entry(Learn, "", "Draft an AGENTS.md from the repository and its lessons."),
		entry(Lessons, "", "List what Colony has learnt about this repository."),
		entry(Forget, "<number>", "Delete a lesson or a decision."),
		entry(Help, "", "List these commands."),
	}
}

func entry(verb Verb, argument, summary string) Entry {
	return Entry{Verb: verb, Syntax: strings.TrimSpace(prefix + " " + string(verb) + " " + argument), Summary: summary}
}
