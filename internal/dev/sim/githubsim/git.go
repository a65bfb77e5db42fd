package githubsim

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

const (
	branchPrefix = "refs/heads/"
	pullPrefix   = "refs/pull/"
)

// gitEnv is all the environment that git gets, so that no setting of the user's
// changes what the simulator does.
func gitEnv() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=receive.autogc", "GIT_CONFIG_VALUE_0=false", // it would outlive Close
		"GIT_CONFIG_KEY_1=receive.hideRefs", "GIT_CONFIG_VALUE_1=refs/pull", // read-only, as on GitHub
	}
}

func runGit(dir string, stdin []byte, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, gitEnv(), bytes.NewReader(stdin), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

func (r *Repo) git(args ...string) (string, error) { return runGit(r.GitDir, nil, args...) }

var fullSHA = regexp.MustCompile(`^[0-9a-f]{40}$`)

// gitAbout is git for a question about one object. What a SHA names never changes, so its answer is kept.
func (r *Repo) gitAbout(object string, args ...string) (string, error) {
	question := strings.Join(args, "\x00")
	if answer, known := r.answers.Load(question); known {
		return answer.(string), nil
	}
	answer, err := r.git(args...)
	if err == nil && fullSHA.MatchString(object) {
		r.answers.Store(question, answer)
	}
	return answer, err
}

// tip returns the commit of a branch, or "" if there is no such branch.
func (r *Repo) tip(branch string) string { return r.target(branchPrefix + branch) }

// target is tip for a ref given in full.
func (r *Repo) target(ref string) string {
	sha, _ := r.git("show-ref", "--verify", "--hash", ref)
	return strings.TrimSpace(sha)
}

// Resolve returns the commit that a branch, a tag or a SHA names.
func (r *Repo) Resolve(ref string) (sha string, err error) { return r.peel(ref, "commit") }

// peel returns the object of that kind which ref leads to.
func (r *Repo) peel(ref, kind string) (sha string, err error) {
	sha, err = r.gitAbout(ref, "rev-parse", "--verify", "--end-of-options", ref+"^{"+kind+"}")
	if err != nil {
		return "", fmt.Errorf("resolving %q: %w", ref, err)
	}
	return strings.TrimSpace(sha), nil
}

func (r *Repo) isAncestor(ancestor, commit string) bool {
	_, err := r.git("merge-base", "--is-ancestor", ancestor, commit)
	return err == nil
}

// Branches returns the names of the branches, sorted.
func (r *Repo) Branches() ([]string, error) {
	out, err := r.git("for-each-ref", "--format=%(refname:lstrip=2)", branchPrefix)
	return strings.FieldsFunc(out, func(c rune) bool { return c == '\n' }), err
}

// Diff returns what head changes since it left base, as a pull request shows it.
func (r *Repo) Diff(base, head string) (string, error) {
	return r.git("diff", "--end-of-options", base+"..."+head, "--")
}

// Checkout clones the repository into dir, with HEAD detached at ref.
func (r *Repo) Checkout(ref, dir string) error {
	sha, err := r.Resolve(ref)
	if err != nil {
		return err
	}
	if _, err := runGit("", nil, "clone", "--no-checkout", "--template=", "--", r.GitDir, dir); err != nil {
		return err
	}
	_, err = runGit(dir, nil, "checkout", "--detach", sha)
	return err
}
