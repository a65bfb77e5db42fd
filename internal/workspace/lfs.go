package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"

	"colony.example/colony/internal/run/vcs"
)

var (
	lfsAttribute = regexp.MustCompile(`(?m)^[^#].*\sfilter=lfs\b`)
	lfsPointer   = regexp.MustCompile(`\Aversion https://git-lfs\.github\.com/spec/v1\n(?:.*\n)*` +
		`oid sha256:([0-9a-f]{64})\n`)
)

// UsesLFS reports whether any of a tree's attributes send files to Git LFS.
func (t *Tree) UsesLFS() bool {
	for name := range t.entries {
		if path.Base(name) == ".gitattributes" {
			if content, _ := fs.ReadFile(t, name); lfsAttribute.Match(content) {
				return true
			}
		}
	}
	return false
}

// LFS is the folder of the mirror's LFS objects, which a checkout finds beside those that it borrows.
func (m *Mirror) LFS() string { return filepath.Join(m.git.dir, "lfs", "objects") }

// FetchLFS downloads a commit's LFS objects, once, from the remote itself. What its .lfsconfig says is overruled.
func (m *Mirror) FetchLFS(ctx context.Context, remote func() (Remote, error), commit vcs.Commit) error {
	mark := filepath.Join(m.git.dir, "lfs", "fetched-"+commit.Tree)
	if _, err := os.Stat(mark); err == nil {
		return nil
	}
	from, err := remote()
	if err != nil {
		return err
	}
	address := from.URL + "/info/lfs"
	if filepath.IsAbs(from.URL) {
		address = "file://" + from.URL
	}
	err = m.contact(ctx, from, "-c", "lfs.url="+address, "-c", "remote.origin.url="+from.URL,
		"-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude=",
		"-c", "lfs.skipdownloaderrors=false", "-c", "lfs.transfer.maxretries=2",
		"-c", "core.hooksPath="+os.DevNull, "lfs", "fetch", "origin", commit.SHA)
	if err != nil {
		return fmt.Errorf("fetching the LFS objects of %.7s: %w", commit.SHA, err)
	}
	return errors.Join(os.MkdirAll(m.LFS(), 0o755), os.WriteFile(mark, nil, 0o600))
}

// pointersMark is in the .git of a checkout whose LFS files are still pointers.
const pointersMark = "colony-lfs"

// EnableLFS has the sandbox's git, and never the host's, turn a new checkout's pointers into files. See [ResetCommand].
func (m *Mirror) EnableLFS(dir string) error {
	settings, err := os.OpenFile(filepath.Join(dir, ".git", "config"), os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = settings.WriteString(`[filter "lfs"]
	process = git-lfs filter-process
	required = true
[lfs]
	url = file:///dev/null
	skipDownloadErrors = true
	fetchInclude =
	fetchExclude =
`)
	return errors.Join(err, settings.Close(), os.WriteFile(filepath.Join(dir, ".git", pointersMark), nil, 0o644))
}

// IsNewLFSObject reports whether a file is a pointer to an object that the repository does not have.
func (m *Mirror) IsNewLFSObject(content []byte) bool {
	pointer := lfsPointer.FindSubmatch(content[:min(len(content), 1024)])
	if pointer == nil {
		return false
	}
	_, err := os.Stat(filepath.Join(m.LFS(), string(pointer[1][:2]), string(pointer[1][2:4]), string(pointer[1])))
	return err != nil
}
