package workspace_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

var bot = vcs.Author{Name: "colony[bot]", Email: "bot@colony.invalid"}

// oddNames are legal, and each has tripped up some parser of git's output.
var oddNames = []string{
	"a b", "trailing ", `"quoted"`, "it's", `back\slash`, "é語😀", "\xff", "-rf", "new\nline", "tab\tbed", "[a]*",
	":(top)a", "c d/b/e f",
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder is a working tree in which a test plays a person or an agent.
type folder struct {
	t         *testing.T
	dir, home string
}

func (f folder) run(args ...string) string {
	f.t.Helper()
	cmd := exec.CommandContext(f.t.Context(), args[0], args[1:]...)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = f.dir, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.home, "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.Output()
	if err != nil {
		f.t.Fatalf("%q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (f folder) sh(script string) string {
	f.t.Helper()
	return f.run("sh", "-ec", script)
}

func (f folder) write(name, content string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	check(f.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(f.t, os.WriteFile(path, []byte(content), 0o644))
}

func (f folder) commit() vcs.Commit {
	f.t.Helper()
	sha, tree, _ := strings.Cut(f.sh("git add --all; git commit --quiet --allow-empty -m change; "+
		"git log -1 --format='%H %T'"), " ")
	return vcs.Commit{SHA: sha, Tree: tree}
}

// bundle returns the bundle that a command leaves in HOME.
func (f folder) bundle(command ...string) []byte {
	f.t.Helper()
	f.run(command...)
	bundle, err := os.ReadFile(filepath.Join(f.home, workspace.BundleName))
	check(f.t, err)
	return bundle
}

// world is a repository and Colony's mirror of it.
type world struct {
	t       *testing.T
	origin  folder
	mirrors *workspace.Mirrors
	mirror  *workspace.Mirror
	base    vcs.Commit
}

// newWorld makes the base commit from what a script leaves.
func newWorld(t *testing.T, script string) *world {
	t.Helper()
	w := &world{t: t, origin: folder{t, t.TempDir(), t.TempDir()}}
	w.origin.sh("git init --quiet -b main; git config user.name maintainer; " +
		"git config user.email maintainer@example.com\n" + script)
	w.base = w.origin.commit()
	w.replaceMirror()
	return w
}

// replaceMirror is what another machine would start with.
func (w *world) replaceMirror() {
	w.t.Helper()
	w.mirrors = &workspace.Mirrors{Dir: filepath.Join(w.t.TempDir(), "mirrors"), Scratch: w.t.TempDir()}
	var err error
	w.mirror, err = w.mirrors.Open(w.t.Context(), 1)
	check(w.t, err)
	w.fetch()
}

func (w *world) remote() workspace.Remote { return workspace.Remote{URL: w.origin.dir} }

func (w *world) fetch() {
	w.t.Helper()
	check(w.t, w.mirror.Fetch(w.t.Context(), w.remote()))
}

// advance commits the origin's files, and fetches them.
func (w *world) advance() vcs.Commit {
	w.t.Helper()
	defer w.fetch()
	return w.origin.commit()
}

func (w *world) checkout(commit vcs.Commit) folder {
	w.t.Helper()
	f := folder{w.t, filepath.Join(w.t.TempDir(), "files"), w.t.TempDir()}
	check(w.t, w.mirror.Checkout(w.t.Context(), commit, f.dir))
	return f
}

func (w *world) draft(parent vcs.Commit) workspace.Draft {
	return workspace.Draft{Base: w.base, Parent: parent, Author: bot, Message: "Do the task\n"}
}

// take brings a checkout's files into the mirror, as a phase does.
func (w *world) take(f folder, parent vcs.Commit) workspace.Saved {
	w.t.Helper()
	saved, err := w.mirror.Accept(w.t.Context(), f.bundle(workspace.ExportCommand(parent)...), w.draft(parent))
	check(w.t, err)
	check(w.t, w.mirror.Restore(w.t.Context(), 1, saved))
	return saved
}

// work returns Colony's commit of what a script does to a parent's files.
func (w *world) work(parent vcs.Commit, script string) workspace.Saved {
	w.t.Helper()
	f := w.checkout(parent)
	f.sh(script)
	return w.take(f, parent)
}

func (w *world) tree(commit vcs.Commit) *workspace.Tree {
	w.t.Helper()
	tree, err := w.mirror.Tree(w.t.Context(), commit)
	check(w.t, err)
	return tree
}

// inMirror is for looking at what the package does not show.
func (w *world) inMirror() folder {
	return folder{w.t, filepath.Dir(w.mirror.Objects()), w.origin.home}
}
