package sandbox

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A mount shows a command one of the host's paths.
type mount struct {
	source   string
	writable bool
	scratch  bool // it was made for this command
}

// mounts is a command's file system, as it is being put together. The first failure shows in finish.
type mounts struct {
	tmp      string
	onHost   []string // the host's own mount points, after findNested
	byTarget map[string]mount
	links    map[string]string
	err      error
}

func newMounts(tmp string) *mounts { return &mounts{tmp: tmp, byTarget: map[string]mount{}} }

// findNested is for engines, which leave writable what is mounted under a read-only folder.
func (m *mounts) findNested() {
	table, err := os.ReadFile("/proc/self/mounts")
	m.fail(err)
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(string(table)) {
		if fields := strings.Split(line, " "); len(fields) > 1 {
			m.onHost = append(m.onHost, unescape.Replace(fields[1]))
		}
	}
}

func (m *mounts) fail(err error) { m.err = cmp.Or(m.err, err) }

func (m *mounts) readOnly(source, target string) {
	source = realPath(source)
	m.byTarget[target] = mount{source: source}
	for _, nested := range m.onHost {
		if _, err := os.Stat(nested); within(nested, source) && err == nil {
			m.byTarget[filepath.Join(target, strings.TrimPrefix(nested, source))] = mount{source: nested}
		}
	}
}

// folder lays a new, empty folder over all that is at target, and returns it.
func (m *mounts) folder(target string, writable bool) string {
	dir, err := os.MkdirTemp(m.tmp, "")
	m.fail(err)
	maps.DeleteFunc(m.byTarget, func(old string, _ mount) bool { return within(old, target) })
	m.byTarget[target] = mount{source: dir, writable: writable, scratch: true}
	return dir
}

func (m *mounts) file(target, text string) {
	path := filepath.Join(m.tmp, fmt.Sprintf("file-%.8x", sha256.Sum256([]byte(target))))
	m.fail(writePublic(path, []byte(text)))
	m.byTarget[target] = mount{source: path}
}

// inScratch returns the host's name for a path that falls in a folder made for this command.
func (m *mounts) inScratch(target string) (string, bool) {
	for dir := filepath.Dir(target); dir != "/"; dir = filepath.Dir(dir) {
		if outer, ok := m.byTarget[dir]; ok {
			return filepath.Join(outer.source, strings.TrimPrefix(target, dir)), outer.scratch
		}
	}
	return "", false
}

// finish returns the targets, parents first. It makes the mount points and links that lie in scratch folders,
// where an engine would fail to, or leave files that Colony could not remove. The other links stay in m.links.
func (m *mounts) finish() (targets []string, err error) {
	targets = slices.Sorted(maps.Keys(m.byTarget))
	for _, target := range targets {
		if point, ok := m.inScratch(target); ok {
			m.fail(makeMountPoint(point, m.byTarget[target].source))
		}
	}
	for link, target := range m.links {
		if path, ok := m.inScratch(link); ok {
			m.fail(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.Symlink(target, path)))
			delete(m.links, link)
		}
	}
	return targets, m.err
}

func makeMountPoint(point, source string) error {
	info, err := os.Stat(source)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return os.MkdirAll(point, 0o755)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(point), 0o755), os.WriteFile(point, nil, 0o644))
}
