package pr

import (
	"fmt"

	"colony.example/colony/internal/run"
)

// PushRules is what a branch's rules demand of Colony's pushes to it.
type PushRules struct {
	NoCreation bool
	NoUpdate   bool
	NoMerges   bool
	Signatures bool

	BranchNames, Messages, AuthorEmails, CommitterEmails run.Patterns
}

// Obstacle says why GitHub would refuse a push, if it would, and what to do about it.
func (rules PushRules) Obstacle(p PlannedPush) string {
	name, message := rules.BranchNames.Unmet(p.Branch), rules.Messages.Unmet(p.Message)
	address := rules.AuthorEmails.Unmet(p.Email)
	if address == "" && !p.Signed {
		address = rules.CommitterEmails.Unmet(p.Email)
	}
	var problem, remedy string
	switch {
	case p.Creates && name != "":
		problem, remedy = "its name "+name, "Set `branch_prefix` to fit"
	case p.Creates && rules.NoCreation:
		problem, remedy = "the App may not create it", "Set `branch_prefix` to one that the rule leaves out"
	case !p.Creates && rules.NoUpdate:
		problem, remedy = "the App may not push to it", "Leave the branch out of the rule"
	case p.Merges && rules.NoMerges:
		problem, remedy = "it may have no merge commits", "Rebase it yourself"
	case address != "":
		problem, remedy = fmt.Sprintf("a commit's address %s, and Colony's is `%s`", address, p.Email), "Add that to the rule"
	case message != "":
		problem, remedy = "a commit's message "+message, "Give the task a title that does and ask again"
	default:
		return ""
	}
	return fmt.Sprintf("GitHub's rules would refuse a push to `%s`: %s. %s, or let the App bypass the rule.",
		p.Branch, problem, remedy)
}

// PlannedPush is as much of a run's push as is known before the work is done.
type PlannedPush struct {
	Branch  string
	Creates bool
	Merges  bool
	Signed  bool // so GitHub is the committer
	Email   string
	Message string // that Colony can give the work as a whole
}
