package checkout

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

// inputs are what setup depends on in a commit. Setup can be any command, so Colony does not guess:
// it sets the access time of every file and folder back, and sees which have moved afterwards.
type inputs struct {
	Unknown bool            // it read the history, or the file system keeps no access times
	Read    []string        // files
	Listed  map[string]bool // for every folder, whether setup listed it
	Scripts string          // the text of those files that it read and that could name others

	files []string
}

var (
	never = time.Unix(1, 0)
	// A probe reads the first two, to show that reading leaves a trace. Git reads the others to learn of every file.
	probed  = []string{".git", ".git/config"}
	history = []string{".git/index", ".git/objects/info/alternates", ".git/refs/heads/work"}

	settingsFolder = regexp.MustCompile(`(^|/)\.(cargo|config|bundle|mvn|yarn|husky)/`)
	buildFile      = language.AnyOf(`^(\..*|%s)$`, func(l *language.Language) []string {
		return slices.Concat(l.BuildFiles, l.LockFiles, collect.Texts(l.Manifests, regexp.QuoteMeta))
	})
)

func inputsOf(tree *workspace.Tree) *inputs {
	in := &inputs{files: slices.Collect(tree.Files), Listed: map[string]bool{".": false}}
	for _, name := range in.files {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			in.Listed[dir] = false
		}
	}
	return in
}

// trace adds what a command reads in a box on a folder.
func (in *inputs) trace(ctx context.Context, b Box, dir string, command func() error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	folders := slices.Collect(maps.Keys(in.Listed))
	for _, name := range slices.Concat(in.files, folders, probed, history) {
		_ = root.Chtimes(name, never, time.Time{}) // one that keeps its time counts as read
	}
	if err := b.Git(ctx, "probing", []string{"sh", "-c", "echo .git/*; read -r _ <.git/config"}); err != nil {
		return err
	}
	read := func(name string) bool {
		var file unix.Stat_t
		return unix.Lstat(filepath.Join(dir, name), &file) != nil || file.Atim.Nano() != never.UnixNano()
	}
	in.Unknown = in.Unknown || !read(probed[0]) || !read(probed[1])
	err = command()
	in.Unknown = in.Unknown || slices.ContainsFunc(history, read)
	in.Read = collect.Unique(append(in.Read, collect.Filter(in.files, read)...))
	for _, name := range folders {
		in.Listed[name] = in.Listed[name] || read(name)
	}
	return err
}

func (in *inputs) keepScripts(tree fs.FS) {
	const largest, most = 32 << 10, 512 << 10
	for _, name := range in.Read {
		if len(in.Scripts) > most || in.Unknown {
			break
		}
		if text, err := fs.ReadFile(tree, name); err == nil && len(text) <= largest {
			in.Scripts += string(text)
		}
	}
}

// include reports whether setup could come out differently after a change.
func (in *inputs) include(change workspace.FileChange, setup string) bool {
	_, read := slices.BinarySearch(in.Read, change.Path)
	switch name := path.Base(change.Path); {
	case in.Unknown || read || change.Old.Mode == workspace.Symlink || change.New.Mode == workspace.Symlink:
		return true
	case change.Old.Mode == change.New.Mode:
		return false
	case buildFile().MatchString(name) || settingsFolder.MatchString(change.Path) ||
		strings.Contains(setup+in.Scripts, name): // asking whether it is there leaves no trace
		return true
	}
	for dir := path.Dir(change.Path); ; dir = path.Dir(dir) {
		if listed, known := in.Listed[dir]; known {
			return listed
		}
	}
}
