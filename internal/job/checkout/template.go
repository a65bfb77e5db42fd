package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

// A template is a checkout that has been set up, and that nothing writes again. Other checkouts are laid over it or
// copied from it. Only the default branch's serve every run: one for any other commit stays with the run that made it.
type template struct {
	Key    string // all but the files that it depends on
	Commit vcs.Commit
	Made   time.Time
	Inputs *inputs // nil if there was no setup

	dir string
}

const (
	aboutFile = "about.json"
	baseLink  = "base" // in a checkout's folder, to the template that it needs

	templateLife  = 7 * 24 * time.Hour // what setup fetches can change by itself
	templatesKept = 3                  // that nothing needs, in each folder
	maxDrift      = 2000               // files that a copy may have to change
	// Git checks out fewer files than this as quickly as it would bring a copy up to date.
	leastFiles = 1000
)

func sharedTemplates(j *job.Job) string {
	return job.Subfolder(j.Folders.Caches, j.Repo.ID) + ".templates"
}

func ownTemplates(j *job.Job) string { return filepath.Join(j.RunFolder(), "templates") }

// setUpKey is empty where templates with setup are no use. Without a sandbox each checkout has a path of its own,
// and what setup installs can name that.
func setUpKey(j *job.Job) string {
	build, work := j.Run.Policy.Build, j.Run.Work
	if build.Setup == "" || j.Sandbox.Kind() == sandbox.None {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %v %v %v %q %q %q", build.Setup, environment(j),
		build.Image, build.Tools, work.Granted, work.LFS, work.FetchedSubmodules(), j.Sandbox.Kind(), j.Sandbox.Installed(),
		j.Mirror.Shallow())))
}

// plainKey is empty where templates without setup are no quicker than git.
func plainKey(ctx context.Context, j *job.Job) string {
	if work := j.Run.Work; !j.Sandbox.Layers(j.Run.Policy.Build.Image) || work.LFS || len(work.Submodules) > 0 {
		return ""
	}
	key := "plain " + j.Mirror.Shallow()
	if slices.ContainsFunc(templatesIn(sharedTemplates(j)), func(t template) bool { return t.Key == key }) {
		return key
	}
	if tree, err := j.Mirror.Tree(ctx, j.Run.Work.Trusted); err != nil || tree.Len() < leastFiles {
		return "" // a failure will come again
	}
	return key
}

// templatesIn lists the newest first. One that is unfinished has only its folder.
func templatesIn(folder string) (all []template) {
	entries, _ := os.ReadDir(folder) // there may be none yet
	for _, entry := range entries {
		t := template{dir: filepath.Join(folder, entry.Name())}
		if about, err := os.ReadFile(filepath.Join(t.dir, aboutFile)); err != nil || json.Unmarshal(about, &t) != nil {
			t = template{dir: t.dir}
		}
		all = append(all, t)
	}
	slices.SortFunc(all, func(a, b template) int { return b.Made.Compare(a.Made) })
	return all
}

// serves reports whether a copy, brought to a commit, is what setting that commit up would give.
func (t template) serves(ctx context.Context, j *job.Job, key string, commit vcs.Commit) bool {
	if t.Key != key || j.Clock.Since(t.Made) > templateLife {
		return false
	}
	changes, err := j.Mirror.Changes(ctx, t.Commit, commit) // it fails if the mirror has lost the template's commit
	return err == nil && len(changes) <= maxDrift && !slices.ContainsFunc(changes, func(c workspace.FileChange) bool {
		return path.Base(c.Path) == ".gitattributes" || c.Old.Mode == workspace.Submodule ||
			c.New.Mode == workspace.Submodule || (t.Inputs != nil && t.Inputs.include(c, j.Run.Policy.Build.Setup))
	})
}

// claim finds a template for a commit in some folders, and keeps it from being removed. It is nil if there is none.
func (c *Checkout) claim(ctx context.Context, key string, commit vcs.Commit, folders ...string) (*template, error) {
	unlock, err := c.job.Locks.Templates.Lock(ctx, c.job.Repo.ID)
	if err != nil {
		return nil, err
	}
	defer unlock()
	for _, folder := range folders {
		for _, t := range templatesIn(folder) {
			if t.serves(ctx, c.job, key, commit) {
				return &t, c.link(t.dir)
			}
		}
	}
	return nil, ctx.Err()
}

func (c *Checkout) link(template string) error {
	link := filepath.Join(c.root, baseLink)
	return errors.Join(os.RemoveAll(link), os.Symlink(template, link))
}

// makeTemplate has install fill a new one, which serves later checkouts only if that reports success.
func (c *Checkout) makeTemplate(
	ctx context.Context, folder, key string, commit vcs.Commit, install func(*Checkout) (ok bool, err error),
) (*template, error) {
	j, t := c.job, &template{Key: key, Commit: commit}
	tree, err := j.Mirror.Tree(ctx, commit)
	if err == nil {
		t.dir, err = c.makeRoom(ctx, folder)
	}
	if err != nil {
		return nil, err
	}
	original := At(j, t.dir)
	if key == setUpKey(j) {
		t.Inputs = inputsOf(tree)
		// An agent's setup could hide what it read, and so outlive the commit that has it.
		t.Inputs.Unknown = commit != j.Run.Work.Trusted && commit != j.Run.Work.MergeBase
	}
	original.inputs, original.backdate = t.Inputs, true
	ok, err := install(original)
	if err == nil {
		err = original.Git(ctx, workspace.AfterSetupCommand(commit))
	}
	if err != nil || !ok {
		return t, err
	}
	if t.Inputs != nil {
		t.Inputs.keepScripts(tree)
	}
	t.Made = j.Clock.Now()
	about, err := json.Marshal(t)
	return t, errors.Join(err, os.WriteFile(filepath.Join(t.dir, aboutFile), about, 0o600))
}

// makeRoom claims a new folder for a template, and removes the older ones that no checkout needs.
func (c *Checkout) makeRoom(ctx context.Context, folder string) (dir string, err error) {
	j := c.job
	unlock, err := j.Locks.Templates.Lock(ctx, j.Repo.ID)
	if err != nil {
		return "", err
	}
	defer unlock()
	discard(j, folder, templatesKept-1)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(folder, ""); err != nil {
		return "", err
	}
	return dir, c.link(dir)
}

// discard retires all but the newest templates in a folder. One goes from the disk once no checkout needs it.
func discard(j *job.Job, folder string, keep int) {
	var needed []string
	for dir, pattern := range map[string]string{j.Folders.Checkouts: "*/", j.Folders.Scratch: "*/*/"} {
		links, _ := fs.Glob(os.DirFS(dir), pattern+baseLink) // the pattern is sound
		for _, link := range links {
			target, _ := os.Readlink(filepath.Join(dir, link)) // its job may have just ended
			needed = append(needed, target)
		}
	}
	for i, t := range templatesIn(folder) {
		if i < keep && t.Key != "" {
			continue
		}
		if t.Key != "" {
			_ = os.Remove(filepath.Join(t.dir, aboutFile)) // failing that, it is still a good one
		}
		if !slices.Contains(needed, t.dir) {
			j.RemoveLater(t.dir)
		}
	}
}

// Forget has the repository's next checkouts set up afresh.
func Forget(ctx context.Context, j *job.Job) error {
	unlock, err := j.Locks.Templates.Lock(ctx, j.Repo.ID)
	if err == nil {
		discard(j, sharedTemplates(j), 0)
		unlock()
	}
	return err
}

// from makes the checkout a copy of a template that it has claimed, at a commit.
func (c *Checkout) from(ctx context.Context, t *template, commit vcs.Commit) (err error) {
	j, original := c.job, At(c.job, t.dir)
	if _, missing := os.Stat(original.Cache.Private); missing == nil && !c.readOnly { // what setup fetched for itself
		err = j.Sandbox.Copy(original.Cache.Private, c.Cache.Private)
	}
	layered := j.Sandbox.Layers(j.Run.Policy.Build.Image)
	if layered {
		c.base, err = original.Dir, errors.Join(err, os.Mkdir(c.Dir, 0o755))
	} else {
		err = errors.Join(err, j.Sandbox.Copy(original.Dir, c.Dir), os.Remove(filepath.Join(c.root, baseLink)))
	}
	if err == nil {
		err = errors.Join(j.Mirror.RenewRefs(ctx, c.Dir), fetchExtras(ctx, j))
	}
	c.untouched, c.finished = true, true
	switch {
	case err != nil:
	case !layered: // git must look at every copied file anyway
		err = c.Git(ctx, workspace.AfterSetupCommand(commit))
	case t.Commit != commit:
		err = c.Git(ctx, workspace.AdvanceCommand(commit))
	}
	return err
}
