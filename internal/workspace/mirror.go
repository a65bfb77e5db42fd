package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"colony.example/colony/internal/run/vcs"
)

// Mirrors is the folder of all mirrors.
type Mirrors struct {
	Dir     string
	Scratch string   // for quarantines, on the same file system
	Env     []string // proxy and certificate settings for git

	locks Locks
}

// Mirror is the bare copy of one repository, which also holds its runs' commits.
type Mirror struct {
	all     *Mirrors
	repoID  int64
	git     git
	objects *objects

	// Objects never change, and a Mirror lasts for one phase, which asks for the same ones again and again.
	trees, changes cache

	unread atomic.Value // an *error
}

// ReadFailure is the first failure to read a file of one of the mirror's trees. Code that
// is handed a tree takes such a file for absent, so nothing that it has concluded can be trusted.
func (m *Mirror) ReadFailure() error {
	if err, ok := m.unread.Load().(*error); ok {
		return *err
	}
	return nil
}

// cache is a sync.Map. As a field, that type would be compiled again in each package that uses a Mirror.
type cache interface {
	Load(key any) (value any, ok bool)
	Store(key, value any)
}

// cached returns what find has given before for a key. Callers must not change it.
func cached[K comparable, V any](known cache, key K, find func() (V, error)) (V, error) {
	if value, ok := known.Load(key); ok {
		return value.(V), nil
	}
	value, err := find()
	if err == nil {
		known.Store(key, value)
	}
	return value, err
}

// Open returns a repository's mirror, which is empty until it is first fetched.
func (all *Mirrors) Open(ctx context.Context, repoID int64) (*Mirror, error) {
	return all.open(ctx, repoID, filepath.Join(all.Dir, strconv.FormatInt(repoID, 10)+".git"))
}

func (all *Mirrors) open(ctx context.Context, repoID int64, dir string) (*Mirror, error) {
	// The ceiling keeps git from looking above a damaged one for some other repository.
	m := &Mirror{
		all: all, repoID: repoID, git: git{dir: dir, env: all.Env}.with("GIT_CEILING_DIRECTORIES=" + all.Dir),
		trees: new(sync.Map), changes: new(sync.Map),
	}
	m.objects = &objects{git: m.git}
	// Its time is that of its last use.
	if err := os.Chtimes(dir, time.Time{}, time.Now()); !errors.Is(err, fs.ErrNotExist) {
		return m, err
	}
	// Made aside and moved into place, so that a mirror is never half made.
	fresh, err := all.newBare(ctx)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(fresh.dir)
	for _, setting := range [][2]string{{"gc.autoDetach", "false"}, {"transfer.unpackLimit", "1"}} {
		if err := fresh.run(ctx, "config", setting[0], setting[1]); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return nil, err
	}
	if err := os.Rename(fresh.dir, dir); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return m, nil
}

func (all *Mirrors) newBare(ctx context.Context) (git, error) {
	dir, err := os.MkdirTemp(all.Scratch, "git-")
	if err != nil {
		return git{}, err
	}
	// World-readable whatever the umask, for the sandbox's user. The folder above keeps everyone else out.
	bare := git{dir: dir, env: all.Env}
	return bare, bare.run(ctx, "init", "--quiet", "--bare", "--template=", "--shared=0644")
}

// Objects is the folder that a checkout borrows from, which a sandbox must see read-only.
func (m *Mirror) Objects() string { return filepath.Join(m.git.dir, "objects") }

// Branches maps the name of each branch, as last fetched, to its tip.
func (m *Mirror) Branches(ctx context.Context) (map[string]vcs.Commit, error) {
	out, err := m.git.output(ctx, "for-each-ref", "--format=%(objectname) %(tree) %(refname:lstrip=2)", "refs/heads/")
	if err != nil {
		return nil, err
	}
	branches := map[string]vcs.Commit{}
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		branches[fields[2]] = vcs.Commit{SHA: fields[0], Tree: fields[1]}
	}
	return branches, nil
}

// Checkout makes a new checkout of a commit in dir, which must not exist.
// Once a sandbox has had it, the host never runs git there.
func (m *Mirror) Checkout(ctx context.Context, commit vcs.Commit, dir string) error {
	return m.checkout(ctx, commit, dir, "")
}

// NameOrigin gives a new checkout the repository's own address, which linters read. Nothing can be pushed to it.
func NameOrigin(dir, address string) error {
	name := filepath.Join(dir, ".git", "config")
	settings, err := os.ReadFile(name)
	if err != nil || address == "" {
		return err
	}
	origin := fmt.Appendf(nil, "\turl = %q\n\tpushurl = %s", address, os.DevNull)
	return os.WriteFile(name, originURL.ReplaceAllLiteral(settings, origin), 0o644)
}

var originURL = regexp.MustCompile(`\turl = .*`)

// RenewRefs gives the copy of an older checkout the branches and tags that a new one would have.
func (m *Mirror) RenewRefs(ctx context.Context, dir string) error {
	out, err := m.git.output(ctx, "for-each-ref", "--format=%(HEAD)%(objectname) %(refname)", "refs/heads/", "refs/tags/")
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir) // setup has run there
	if err != nil {
		return err
	}
	defer root.Close()
	write := func(name, text string) {
		name = filepath.Join(".git", name)
		err = errors.Join(err, root.RemoveAll(name), root.MkdirAll(filepath.Dir(name), 0o755),
			root.WriteFile(name, []byte(text), 0o644))
	}
	var packed strings.Builder
	for line := range strings.Lines(string(out)) {
		packed.WriteString(strings.Replace(line[1:], " refs/heads/", " refs/remotes/origin/", 1))
		if sha, ref, _ := strings.Cut(strings.TrimSpace(line[1:]), " "); line[0] == '*' { // clone makes this one a branch
			write(ref, sha+"\n")
		}
	}
	write("packed-refs", packed.String())
	return err
}

// Shallow lists the commits at which the mirror's history is cut off, if any.
func (m *Mirror) Shallow() string {
	commits, _ := os.ReadFile(filepath.Join(m.git.dir, "shallow")) // most have no such file
	return string(commits)
}

// checkout takes attributes that overrule the commit's own.
func (m *Mirror) checkout(ctx context.Context, commit vcs.Commit, dir, attributes string) error {
	err := m.git.run(ctx, "clone", "--quiet", "--shared", "--no-checkout", "--template=",
		"--config=user.name=agent", "--config=user.email=agent@colony.invalid", "--config=gc.auto=0", "--", m.git.dir, dir)
	// From a shallow mirror, git ignores --shared and copies only the branches.
	if err == nil && m.Shallow() != "" {
		err = os.WriteFile(filepath.Join(dir, ".git", "objects", "info", "alternates"), []byte(m.Objects()+"\n"), 0o644)
	}
	if info := filepath.Join(dir, ".git", "info"); err == nil && attributes != "" {
		err = errors.Join(os.Mkdir(info, 0o755), os.WriteFile(filepath.Join(info, "attributes"), []byte(attributes), 0o644))
	}
	if err == nil {
		parallel := m.git.in(dir).with(Settings(Setting{"checkout.workers", "0"})...)
		err = parallel.run(ctx, "checkout", "--quiet", "-B", "work", commit.SHA, "--")
	}
	if err != nil {
		return fmt.Errorf("checking out %s: %w", commit.SHA, err)
	}
	return nil
}
