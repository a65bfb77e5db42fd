package githubsim

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// A trialMerge is what GitHub works out in the background about a pull request.
type trialMerge struct {
	sha    string // of the test commit; empty after a conflict
	behind bool
}

func (t *trialMerge) conflicts() bool { return t.sha == "" }

// tryMerging makes sure that an open pull request has a trial.
func (p *pull) tryMerging() error {
	if p.trial != nil || p.state() != stateOpen {
		return nil
	}
	r, base := p.repo, p.repo.tip(p.base.branch)
	trial := &trialMerge{behind: !r.isAncestor(base, p.head.sha)}
	tree, err := r.mergeTrees(base, p.head.sha)
	if err == nil {
		trial.sha, err = r.store(r.commitBy(p.author, tree,
			fmt.Sprintf("Merge %s into %s", p.head.sha, base), base, p.head.sha))
	}
	if err != nil && !errors.Is(err, errConflict) {
		return err
	}
	p.trial = trial
	return nil
}

// outdated spares a branch with a merge queue, which tests against the tip itself.
func (p *pull) outdated() bool {
	rules := p.rules()
	return p.trial.behind && rules.Strict && !rules.MergeQueue
}

func (p *pull) mergeableState() string {
	switch {
	case p.trial == nil:
		return "unknown"
	case p.trial.conflicts():
		return "dirty"
	case p.draft:
		return "draft"
	case p.outdated():
		return "behind"
	case len(p.unmetRules()) > 0:
		return "blocked"
	case slices.ContainsFunc(p.repo.results(p.head.sha), result.unsuccessful):
		return "unstable"
	}
	return "clean"
}

var errNotMergeable = refuse(http.StatusMethodNotAllowed, "Pull Request is not mergeable")

// checkMergeable says why nobody can merge the pull request, whatever the rules.
func (p *pull) checkMergeable() error {
	if err := p.tryMerging(); err != nil {
		return err
	}
	switch {
	case p.state() != stateOpen, p.trial.conflicts():
		return errNotMergeable
	case p.draft:
		return refuse(http.StatusMethodNotAllowed, "Pull Request is still a draft")
	}
	return nil
}

// checkReady says why the App can neither merge nor enqueue the pull request.
// An empty head stands for any.
func (p *pull) checkReady(head string) error {
	if head != "" && head != p.head.sha {
		return refuse(http.StatusConflict, "Head branch was modified. Review and try the merge again.")
	}
	if err := p.checkMergeable(); err != nil {
		return err
	}
	unmet := p.unmetRules()
	if p.outdated() {
		unmet = append(unmet, "The head branch is not up to date with the base branch.")
	}
	if len(unmet) > 0 {
		return p.rules().refusal(http.StatusMethodNotAllowed, unmet...)
	}
	return nil
}
