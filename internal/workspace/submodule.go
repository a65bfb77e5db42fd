package workspace

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/run/vcs"
)

// Submodules lists those that a commit's .gitmodules names and its tree has, with their URLs as written.
func (m *Mirror) Submodules(ctx context.Context, tree *Tree) ([]vcs.Submodule, error) {
	file, exists := tree.entries[".gitmodules"]
	if !exists || len(tree.Gitlinks()) == 0 {
		return nil, nil
	}
	records, err := m.git.records(ctx, "config", "--null", "--no-includes", "--list", "--blob", file.Object)
	settings := map[string]string{}
	for _, record := range records {
		key, value, _ := strings.Cut(record, "\n")
		settings[key] = value
	}
	var found []vcs.Submodule
	for key, path := range settings {
		if name, isPath := strings.CutSuffix(key, ".path"); isPath && tree.entries[path].Mode == Submodule {
			found = append(found, vcs.Submodule{Path: path, URL: settings[name+".url"]})
		}
	}
	slices.SortFunc(found, func(a, b vcs.Submodule) int { return strings.Compare(a.Path, b.Path) })
	return found, err
}

// Gitlinks lists the paths at which a tree has a submodule.
func (t *Tree) Gitlinks() (paths []string) {
	for path, entry := range t.entries {
		if entry.Mode == Submodule {
			paths = append(paths, path)
		}
	}
	return paths
}

// Gitlink returns the commit at which a submodule stands in one of the mirror's, or nothing.
func (m *Mirror) Gitlink(ctx context.Context, commit vcs.Commit, path string) (sha string, err error) {
	entry, err := m.git.line(ctx, "ls-tree", commit.Tree, "--", path)
	if fields := strings.Fields(entry); len(fields) > 2 && Mode(fields[0]) == Submodule {
		sha = fields[2]
	}
	return sha, err
}

// Submodule returns a submodule's own mirror, which lies inside its parent's and goes with it.
func (m *Mirror) Submodule(ctx context.Context, s vcs.Submodule) (*Mirror, error) {
	name := fmt.Sprintf("%.8x.git", sha256.Sum256([]byte(s.URL)))
	return m.all.open(ctx, m.repoID, filepath.Join(m.git.dir, "modules", name))
}
