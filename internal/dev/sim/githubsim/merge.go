package githubsim

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	methodMerge  = "merge"
	methodSquash = "squash"
	methodRebase = "rebase"
)

var mergeMethods = []string{methodMerge, methodSquash, methodRebase}

// permits takes an empty list of methods for all of them.
func permits(methods []string, method string) bool {
	return len(methods) == 0 || slices.Contains(methods, method)
}

// usualMethod is the first that both the repository and the rules allow.
func (r *Repo) usualMethod(rules Rules) string {
	for _, method := range mergeMethods {
		if permits(r.mergeMethods, method) && permits(rules.MergeMethods, method) {
			return method
		}
	}
	return methodMerge
}

type mergeOptions struct {
	Method  string `json:"merge_method"`
	Title   string `json:"commit_title"`
	Message string `json:"commit_message"`
}

type merge struct{ method, by, sha string }

// MergePullRequest merges as an administrator can, past the branch's rules. It
// uses the first of merge, squash and rebase that is allowed.
func (r *Repo) MergePullRequest(login string, number int) (Delivery, error) {
	return r.changePull(number, func(p *pull) error { return p.landAsUsual(login) })
}

func (p *pull) landAsUsual(sender string) error {
	if err := p.checkMergeable(); err != nil {
		return err
	}
	return p.land(sender, mergeOptions{Method: p.repo.usualMethod(p.rules().Rules)})
}

func (p *pull) land(sender string, opts mergeOptions) error {
	sha, err := p.writeMerge(sender, opts)
	if errors.Is(err, errConflict) { // only in a rebase, where each commit must apply
		return errNotMergeable
	}
	if err != nil {
		return err
	}
	p.merge = &merge{method: opts.Method, by: sender, sha: sha}
	p.setState(sender, stateClosed)
	if err := p.repo.moveBranch(sender, p.base.branch, sha); err != nil {
		return err
	}
	if p.base.branch == p.repo.defaultBranch {
		p.closeIssues(sender)
	}
	return nil
}

func (p *pull) writeMerge(sender string, opts mergeOptions) (sha string, err error) {
	r, base := p.repo, p.repo.tip(p.base.branch)
	if opts.Method == methodRebase {
		return r.rebase(base, p.head.sha)
	}
	tree, err := r.mergeTrees(base, p.head.sha)
	if err != nil {
		return "", err
	}
	c := commit{
		tree: tree, parents: []string{base, p.head.sha}, author: p.repo.server.stampOf(sender),
		committer: p.repo.server.serverStamp(),
	}
	title, body := fmt.Sprintf("Merge pull request #%d from %s/%s", p.Number, p.head.repo.Owner, p.head.branch), p.title
	if opts.Method == methodSquash {
		c.parents, c.author = []string{base}, p.repo.server.stampOf(p.author)
		title = fmt.Sprintf("%s (#%d)", p.title, p.Number)
		body = strings.Join(each(p.commits, func(c commit) string { return "* " + strings.TrimSpace(c.message) }), "\n\n")
	}
	c.message = cmp.Or(opts.Title, title) + "\n\n" + cmp.Or(opts.Message, body)
	return r.storeSigned(c)
}

var closingReference = regexp.MustCompile(
	`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w.-]+/[\w.-]+)?#(\d+)\b`)

func (p *pull) closeIssues(sender string) {
	for _, match := range closingReference.FindAllStringSubmatch(p.body, -1) {
		isHere := match[1] == "" || strings.EqualFold(match[1], p.repo.FullName())
		number, _ := strconv.ParseInt(match[2], 10, 64) // One out of range matches nothing.
		if issue, err := p.repo.issue(number); isHere && err == nil && issue.pull == nil {
			issue.close(closure{actor: sender, reason: reasonCompleted, byMerge: true})
		}
	}
}
