package githubsim

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Rules protect a branch from the App. People are held to none of them.
type Rules struct {
	RequiredChecks []string // names of check runs, or contexts of statuses
	Strict         bool     // a pull request must contain the branch's tip
	Approvals      int      // from people with write access
	CodeOwner      string   // whose approval is required
	LastPush       bool     // the head must be approved, by someone who did not push it
	Deployments    []string // environments that the head must have been deployed to
	ResolveThreads bool
	Signatures     bool
	MergeQueue     bool
	MergeMethods   []string // of merge, squash and rebase; nil for all
	Classic        bool     // branch protection, which the routes of rulesets do not show
}

type ruleset struct {
	Rules
	id      int64
	pattern string
}

// SetRules protects a branch, or all that match a pattern such as "**". Of
// several calls that cover a branch, the last one counts.
func (r *Repo) SetRules(branch string, rules Rules) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.rulesets = append(r.rulesets, ruleset{Rules: rules, id: r.server.nextID(), pattern: branch})
}

// rulesOf returns the zero ruleset for a branch that is not protected.
func (r *Repo) rulesOf(branch string) ruleset {
	for _, rules := range slices.Backward(r.rulesets) {
		if rules.pattern == branch || doublestar.MatchUnvalidated(rules.pattern, branch) {
			return rules
		}
	}
	return ruleset{}
}

func (p *pull) rules() ruleset { return p.repo.rulesOf(p.base.branch) }

func (r Rules) coverReviews() bool { return r.requireReview() || r.ResolveThreads }

func (r Rules) requireReview() bool { return r.Approvals > 0 || r.CodeOwner != "" || r.LastPush }

const (
	unsignedCommits = "Commits must have verified signatures."
	rulesViolated   = "Repository rule violations found"
)

func (r Rules) refusal(status int, reasons ...string) error {
	if r.Classic {
		return refuse(status, strings.Join(reasons, " "))
	}
	return refuse(status, rulesViolated+"\n\n"+strings.Join(reasons, "\n\n")+"\n\n")
}

// unmetRules words what the base branch still asks of a pull request, apart
// from being up to date and using the merge queue.
func (p *pull) unmetRules() []string {
	rules := p.rules()
	var unmet []string
	for _, name := range rules.RequiredChecks {
		if state := p.repo.checkState(p.head.sha, name); state != checkPassing {
			unmet = append(unmet, fmt.Sprintf("Required status check %q is %s.", name, state))
		}
	}
	for _, environment := range rules.Deployments {
		if !slices.Contains(p.repo.deployments, deployment{p.head.sha, environment}) {
			unmet = append(unmet, "Missing successful active "+environment+" deployment.")
		}
	}
	unmet = append(unmet, p.missingApprovals()...)
	if _, objections := p.countVerdicts(); objections > 0 && rules.coverReviews() {
		unmet = append(unmet, fmt.Sprintf("%d review requesting changes by reviewers with write access.", objections))
	}
	if rules.ResolveThreads && slices.ContainsFunc(p.threads, func(t *thread) bool { return !t.resolved }) {
		unmet = append(unmet, "A conversation must be resolved before this pull request can be merged.")
	}
	if rules.Signatures && p.repo.anyUnsigned(p.commits) {
		unmet = append(unmet, unsignedCommits)
	}
	return unmet
}

func (p *pull) countVerdicts() (approvals, objections int) {
	for _, r := range p.reviews {
		switch {
		case r != p.verdictOf(r.Author), !p.repo.canWrite(r.Author):
		case r.Event == eventApprove:
			approvals++
		default:
			objections++
		}
	}
	return approvals, objections
}
