package githubsim

import (
	"fmt"
	"slices"
)

// missingApprovals words the approvals that the base branch still asks of a pull request.
func (p *pull) missingApprovals() (missing []string) {
	rules := p.rules()
	if approvals, _ := p.countVerdicts(); approvals < rules.Approvals {
		const format = "At least %d approving review is required by reviewers with write access."
		missing = append(missing, fmt.Sprintf(format, rules.Approvals))
	}
	if owner := p.verdictOf(rules.CodeOwner); rules.CodeOwner != "" && (owner == nil || owner.Event != eventApprove) {
		missing = append(missing, "Waiting on code owner review from "+rules.CodeOwner+".")
	}
	approvesHead := func(r *review) bool {
		return r.Event == eventApprove && r.CommitID == p.head.sha && r.Author != p.pusher && p.repo.canWrite(r.Author)
	}
	if rules.LastPush && !slices.ContainsFunc(p.reviews, approvesHead) {
		missing = append(missing, "New changes require approval from someone other than the last pusher.")
	}
	return missing
}

// reviewDecision is empty where the rules require no review.
func (p *pull) reviewDecision() string {
	switch _, objections := p.countVerdicts(); {
	case !p.rules().requireReview():
		return ""
	case objections > 0:
		return "CHANGES_REQUESTED"
	case len(p.missingApprovals()) > 0:
		return "REVIEW_REQUIRED"
	}
	return "APPROVED"
}

type deployment struct{ sha, environment string }

// Deploy records a successful deployment. The App is sent no webhook for it.
func (r *Repo) Deploy(sha, environment string) {
	r.server.asPerson(func() { r.deployments = append(r.deployments, deployment{sha, environment}) })
}
