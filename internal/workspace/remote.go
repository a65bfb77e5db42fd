package workspace

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"

	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/vcs"
)

// ErrRejected marks a push that the remote turned down on its merits.
var ErrRejected = errors.New("the push was rejected")

// git gives the cause of a network failure only in words.
var unreachable = regexp.MustCompile(`(?i)(returned error:|HTTP) (429|5\d\d)|could not resolve|failed to connect|` +
	`connection (reset|timed out)|empty reply|operation too slow`)

// undecided is in a rejection that is not on the merits.
const undecided = "Unable to determine if workflow can be created or updated due to timeout"

// Fetch brings the mirror's branches and tags up to date.
func (m *Mirror) Fetch(ctx context.Context, remote Remote) error {
	unlock, err := m.all.locks.Lock(ctx, m.repoID)
	if err != nil {
		return err
	}
	defer unlock()
	return m.fetch(ctx, remote, []string{"--prune", "--update-shallow"},
		"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
}

// Push sends a commit to a branch. It never forces, so it can only create the branch or append to it.
func (m *Mirror) Push(ctx context.Context, remote Remote, commit vcs.Commit, branch string) error {
	return m.contact(ctx, remote, "push", "--quiet", "--", remote.URL, commit.SHA+":refs/heads/"+branch)
}

// Append is Push to a branch that must still be at an ancestor of the commit.
// Without that lease, it would bring back a branch that a person had deleted, or commits that they had dropped.
func (m *Mirror) Append(ctx context.Context, remote Remote, commit vcs.Commit, branch string, at vcs.Commit) error {
	if !m.Contains(ctx, commit, at) {
		return fmt.Errorf("%s does not follow %s", commit.SHA, at.SHA)
	}
	ref := "refs/heads/" + branch
	return m.contact(ctx, remote, "push", "--quiet", "--force-with-lease="+ref+":"+at.SHA,
		"--", remote.URL, commit.SHA+":"+ref)
}

// FetchPull fetches a pull request's head by its number, which also works for a fork's.
func (m *Mirror) FetchPull(ctx context.Context, remote Remote, number int) (vcs.Commit, error) {
	ref := fmt.Sprintf("refs/pull/%d/head", number)
	return m.fetchOne(ctx, remote, ref, ref)
}

// FetchCommit fetches one commit by its hash, unless the mirror has it.
func (m *Mirror) FetchCommit(ctx context.Context, remote Remote, sha string) (vcs.Commit, error) {
	if commit, err := m.resolve(ctx, sha); err == nil {
		return commit, nil
	}
	return m.fetchOne(ctx, remote, sha, "refs/pinned/"+sha, "--update-shallow")
}

func (m *Mirror) fetchOne(ctx context.Context, remote Remote, name, ref string, flags ...string) (vcs.Commit, error) {
	unlock, err := m.all.locks.Lock(ctx, m.repoID)
	if err != nil {
		return vcs.Commit{}, err
	}
	defer unlock()
	if err := m.fetch(ctx, remote, append(flags, "--no-tags"), "+"+name+":"+ref); err != nil {
		return vcs.Commit{}, err
	}
	return m.resolve(ctx, name)
}

func (m *Mirror) fetch(ctx context.Context, remote Remote, flags []string, refspecs ...string) error {
	command := []string{"fetch", "--quiet", "--no-write-fetch-head", "--no-recurse-submodules"}
	return m.contact(ctx, remote, slices.Concat(command, flags, []string{"--", remote.URL}, refspecs)...)
}

// Setting is one of git's.
type Setting struct{ Key, Value string }

// Settings gives git settings by way of its environment.
func Settings(settings ...Setting) []string {
	env := []string{fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s.Key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s.Value))
	}
	return env
}

// SignedIn has git send a remote's token, if it has one, to addresses under the remote's and to no others.
func SignedIn(remote Remote) []Setting {
	if remote.Token == "" {
		return nil
	}
	basic := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + remote.Token))
	return []Setting{{"http." + remote.URL + ".extraHeader", "Authorization: Basic " + basic}}
}

// contact runs a git command against a remote. It tries the same token again
// for a moment, because GitHub can take that long to know a new one.
func (m *Mirror) contact(ctx context.Context, remote Remote, args ...string) error {
	// The token goes in the environment: arguments are public, and a setting would be written to disk.
	signedIn := m.git.with(Settings(SignedIn(remote)...)...)
	signedIn.remote = true
	backoff := retry.WithMaxRetries(2, retry.NewExponential(250*time.Millisecond))
	return retry.Do(ctx, backoff, func(ctx context.Context) error {
		switch err := signedIn.run(ctx, args...); {
		case err == nil:
			return nil
		case strings.Contains(err.Error(), "rejected]") && !strings.Contains(err.Error(), undecided):
			return errors.Join(ErrRejected, err)
		case unreachable.MatchString(err.Error()):
			return &fault.Outage{Service: "GitHub", Err: err}
		default:
			return retry.RetryableError(err)
		}
	})
}

// Remote is a git repository, with a token that was minted for one use.
type Remote struct {
	URL   string
	Token string
}

// Access is what a Remote's token may do.
type Access string

// The kinds of access.
const (
	Fetch         Access = "fetch"
	Push          Access = "push"
	PushWorkflows Access = "push-workflows" // only where the operator has given the App that permission
)

// Reach is which private repositories a run may read.
type Reach struct {
	Granted []string // by the operator, as owner/name
	Fork    bool     // it runs a stranger's code, and so may read none
}
