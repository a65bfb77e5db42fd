package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

// A Merged change is one step of the current branch's own line: a commit, or a merge with all that it brought.
type Merged struct {
	Commit, Parent, Message string
	IsMerge                 bool
}

// History lists the latest, newest first.
func (c Checkout) History(ctx context.Context, most int) (changes []Merged, _ error) {
	out, err := c.git(ctx, "log", "-z", "--first-parent", "--no-show-signature", "--format=%H %P%n%B",
		"--max-count="+strconv.Itoa(most), "HEAD", "--")
	for entry := range strings.SplitSeq(out, "\x00") {
		heading, message, _ := strings.Cut(entry, "\n")
		if ids := strings.Fields(heading); len(ids) > 1 {
			changes = append(changes, Merged{ids[0], ids[1], strings.TrimSpace(message), len(ids) > 2})
		}
	}
	return changes, err
}

// BranchMessages are those of the commits that a merge brought.
func (c Checkout) BranchMessages(ctx context.Context, m Merged) ([]string, error) {
	out, err := c.git(ctx, "log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--max-count=20",
		"--format=%B", m.Parent+".."+m.Commit, "--")
	return strings.Split(out, "\x00"), err
}

// asOf is a layer of settings that keeps package managers to what was published when a commit's dependencies last
// changed. That is no later than the commit, and lets the commits that follow share what setup made.
func (c Checkout) asOf(ctx context.Context, commit string) (config.File, error) {
	files, err := c.git(ctx, "ls-tree", "-r", "-z", "--name-only", "--full-tree", commit)
	if err != nil {
		return config.File{}, err
	}
	var env []string
	names := collect.Texts(strings.Split(files, "\x00"), filepath.Base)
	for _, l := range language.All() {
		if len(l.AsOf) == 0 {
			continue
		}
		args := []string{"log", "-1", "--first-parent", "--no-show-signature", "--format=%ct", commit, "--"}
		for _, name := range l.Manifests {
			args = append(args, ":(top,glob)**/"+name)
		}
		out, err := c.git(ctx, append(args, ":(top,glob)**/*lock*")...)
		if err != nil {
			return config.File{}, err
		}
		if seconds, err := strconv.ParseInt(out, 10, 64); err == nil {
			for _, v := range l.AsOf {
				if !slices.Contains(names, v.Unless) {
					at := time.Unix(seconds, 0).UTC().Format(time.RFC3339)
					env = append(env, fmt.Sprintf("%s: %q", v.Variable, cmp.Or(v.Value, at)))
				}
			}
		}
	}
	return config.File{Name: "the backtest", Content: []byte("env: {" + strings.Join(env, ", ") + "}")}, nil
}

// A Past is a point in history, made a repository of its own: its mirror, caches and lessons are no other's.
type Past struct {
	RepoID   int64
	Commit   string
	Settings []config.File
	// Hindsight gives it all of the history. No agent may then work there.
	Hindsight bool
}

type pastKey struct {
	repoID int64
	commit string
}

// trunk is what a Past calls its one branch.
const trunk = "main"

// Enter makes a Past a target, and returns a request for work there.
func (b *Session) Enter(ctx context.Context, p Past) (repo run.Repo, _ run.Request, err error) {
	repo = run.Repo{ID: p.RepoID, Name: fmt.Sprintf("%s-%x", b.Repo().Name, p.RepoID)}
	dated, err := b.asOf(ctx, p.Commit)
	remote := b.Dir
	if err == nil && !p.Hindsight {
		remote, err = b.viewOf(ctx, p)
	}
	if err != nil {
		return repo, run.Request{}, err
	}
	b.pasts.Store(pastKey{p.RepoID, p.Commit}, past{settings: append(slices.Clip(p.Settings), dated), remote: remote})
	here := &run.OnCheckout{Home: trunk, Pins: []run.Pin{{Name: trunk, SHA: p.Commit}}}
	return repo, run.Request{Base: trunk, Local: here}, b.Store.SetPresence(ctx, repo, run.Local)
}

// viewOf makes a repository that borrows the checkout's objects, and has no ref but to a commit and its tags.
// What is fetched from it is that commit's history, and nothing else.
func (b *Session) viewOf(ctx context.Context, p Past) (string, error) {
	view := job.Subfolder(filepath.Join(b.Tools().Folders.Scratch, "views"), p.RepoID)
	tags, err := b.git(ctx, "for-each-ref", "--merged", p.Commit,
		"--format=%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end) %(refname)", "refs/tags")
	shallow, _ := os.ReadFile(filepath.Join(b.gitDir, "shallow")) // there is none in a whole clone
	err = errors.Join(err,
		os.MkdirAll(filepath.Join(view, "objects/info"), 0o700), os.MkdirAll(filepath.Join(view, "refs"), 0o700))
	files := map[string]string{
		"HEAD": "ref: refs/heads/" + trunk, "packed-refs": strings.TrimSpace(p.Commit + " refs/heads/" + trunk + "\n" + tags),
		"objects/info/alternates": filepath.Join(b.gitDir, "objects"),
	}
	if len(shallow) > 0 {
		files["shallow"] = strings.TrimSpace(string(shallow))
	}
	if link := filepath.Join(view, "lfs"); err == nil { // from which only that commit's files are fetched
		err = errors.Join(os.RemoveAll(link), os.Symlink(filepath.Join(b.gitDir, "lfs"), link))
	}
	for name, content := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(view, name), []byte(content+"\n"), 0o600))
	}
	return view, err
}

// Leave removes a Past's mirror and caches, and its gates' results, without which they run and fill a cache again.
func (b *Session) Leave(ctx context.Context, repoID int64) error {
	t, err := b.Tools(), b.Store.ForgetGateResults(context.WithoutCancel(ctx), repoID)
	for _, dir := range []string{t.Mirrors.Dir, t.Folders.Caches} {
		entries, _ := os.ReadDir(dir) // there may be none
		for _, entry := range entries {
			if id, _, _ := strings.Cut(entry.Name(), "."); id == strconv.FormatInt(repoID, 10) {
				err = errors.Join(err, sandbox.RemoveAll(filepath.Join(dir, entry.Name())))
			}
		}
	}
	return err
}

// Tools are those of the session's jobs.
func (b *Session) Tools() *job.Tools { return b.tools.Phases.Tools }

// past is the target that a Past is.
type past struct {
	settings []config.File
	remote   string
}

// history is the target of a session whose runs are all in the past.
type history struct {
	target
	pasts *sync.Map
}

func (h history) at(repo run.Repo) (past, error) {
	if found, ok := h.pasts.Load(pastKey{repo.ID, h.asked.Pins[0].SHA}); ok {
		return found.(past), nil
	}
	return past{}, errors.New("the run belongs to another backtest")
}

func (h history) Settings(_ context.Context, repo run.Repo) ([]config.File, error) {
	p, err := h.at(repo)
	return p.settings, err
}

func (h history) Remote(_ context.Context, repo run.Repo, _ workspace.Access) (workspace.Remote, error) {
	p, err := h.at(repo)
	return workspace.Remote{URL: p.remote}, err
}

func (history) IsOpen(context.Context, run.Repo, int) (bool, error) { return true, nil }

// offline forgets which hosts setup has used, so that no agent or gate can ask a registry for a later release.
type offline struct{ record.Store }

func (offline) SetupHosts(context.Context, int64) ([]string, error) { return nil, nil }
