package githubsim

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// checkUpdate says why the App may not move a ref, over git or through the API.
func (r *Repo) checkUpdate(t *token, u refUpdate) error {
	if u.deletes() {
		return nil
	}
	if err := r.checkWorkflowFiles(t, u); err != nil {
		return err
	}
	return cmp.Or(r.checkSignatures(u), r.checkPushRules(u))
}

// TimeOutPushes has the search for changed workflows give up on so many pushes, as it does in large repositories.
func (r *Repo) TimeOutPushes(count int) {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	r.slowPushes = count
}

func (r *Repo) checkWorkflowFiles(t *token, u refUpdate) error {
	if t.permissions.allow("workflows", write) {
		return nil
	}
	if r.slowPushes > 0 {
		r.slowPushes--
		const reason = "Unable to determine if workflow can be created or updated due to timeout; " +
			"`workflows` scope may be required."
		return refuse(http.StatusForbidden, reason)
	}
	paths, err := r.git("log", "--format=", "--name-only", "-z", "-c", "--full-history", u.after, "--not",
		"--all", "--", workflowFolder)
	if err == nil && paths == "" && u.creates() {
		paths, err = r.workflowsOnNoBranch(u.after)
	}
	if first, _, _ := strings.Cut(strings.TrimLeft(paths, "\x00\n"), "\x00"); first != "" {
		const reason = "refusing to allow a GitHub App to create or update workflow `%s` without `workflows` permission"
		return refuse(http.StatusForbidden, fmt.Sprintf(reason, first))
	}
	return err
}

const workflowFolder = ".github/workflows/"

// workflowsOnNoBranch finds a workflow that a new branch has as no other has it, even if it is only an older version.
func (r *Repo) workflowsOnNoBranch(sha string) (path string, err error) {
	listing, err := r.git("ls-tree", "-r", "-z", sha, "--", workflowFolder)
	if err != nil || listing == "" {
		return "", err
	}
	unknown := strings.Split(strings.TrimSuffix(listing, "\x00"), "\x00")
	tips, err := r.git("rev-parse", "--branches")
	for tip := range strings.FieldsSeq(tips) {
		theirs, err := r.git("ls-tree", "-r", "-z", tip, "--", workflowFolder)
		if err != nil {
			return "", err
		}
		unknown = slices.DeleteFunc(unknown, func(entry string) bool { return strings.Contains(theirs, entry+"\x00") })
	}
	if len(unknown) > 0 {
		_, path, _ = strings.Cut(unknown[0], "\t")
	}
	return path, err
}

func (r *Repo) checkSignatures(u refUpdate) error {
	branch, isBranch := u.branch()
	rules := r.rulesOf(branch)
	if !isBranch || !rules.Signatures {
		return nil
	}
	commits, err := r.commitsAdded(u)
	if r.anyUnsigned(commits) {
		return rules.refusal(http.StatusUnprocessableEntity, unsignedCommits)
	}
	return err
}

func (r *Repo) anyUnsigned(commits []commit) bool {
	return slices.ContainsFunc(commits, func(c commit) bool { return !r.signed[c.sha] })
}
