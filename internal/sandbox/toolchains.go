package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/sandbox/supervisor"
)

// toolchains is what commands are shown of the host so that the programs on
// the operator's PATH work. It is found once, and no repository has a say in it.
type toolchains struct {
	given   []string // the operator's PATH
	path    []string // that of commands
	env     []string
	system  view
	extra   view     // what lies outside the system folders
	secrets []string // neither these nor a folder that holds one are shown
	home    string
	scanned map[string]bool
}

func findToolchains(path string, hide []string) *toolchains {
	t := &toolchains{system: newView(), extra: newView(), scanned: map[string]bool{}}
	hide = slices.Concat(hide, []string{"/etc", "/run", "/tmp"})
	if home, err := os.UserHomeDir(); err == nil {
		t.home = realPath(home)
		hide = append(hide, filepath.Join(home, ".local/share"), filepath.Join(home, ".config"), home)
	}
	for _, secret := range hide {
		t.secrets = append(t.secrets, realPath(secret))
	}
	for _, pattern := range language.Gather(func(l *language.Language) []string { return l.SystemPaths }) {
		for _, match := range glob("/", pattern[1:]) {
			if resolved, links, ok := resolve(match); ok {
				t.system.add(resolved)
				t.system.addLinks(links)
			}
		}
	}
	for _, dir := range filepath.SplitList(path) {
		// A relative entry would find programs in the checkout.
		if dir = filepath.Clean(dir); filepath.IsAbs(dir) && !slices.Contains(t.path, dir) {
			t.path = append(t.path, dir)
			t.show(dir)
			t.scan(realPath(dir))
		}
	}
	t.given = slices.Clone(t.path)
	t.findHomes()
	return t
}

func (t *toolchains) findHomes() {
	for _, tool := range language.Gather(func(l *language.Language) []language.Home { return l.Homes }) {
		dir := os.Getenv(tool.Variable)
		if dir == "" && tool.Default != "" {
			dir = filepath.Join(t.home, tool.Default)
		}
		if _, err := supervisor.LookPath(tool.Program, t.path); err == nil && t.show(dir) {
			t.env = append(t.env, tool.Variable+"="+dir)
		}
	}
}

// show makes a path usable inside, unless that would give a secret away.
func (t *toolchains) show(path string) bool {
	resolved, links, ok := resolve(path)
	if !ok || !t.inSystem(resolved) && t.holdsSecret(resolved) {
		return false
	}
	if !t.inSystem(resolved) {
		t.extra.add(resolved)
	}
	maps.DeleteFunc(links, func(link, _ string) bool { return t.inSystem(link) || t.system.links[link] != "" })
	t.extra.addLinks(links)
	return true
}

// scan shows the installation that a folder of programs belongs to, and those
// that its symlinks lead to.
func (t *toolchains) scan(dir string) {
	if t.scanned[dir] {
		return
	}
	t.scanned[dir] = true
	if !t.inSystem(dir) {
		for _, part := range installation(dir, t.home) {
			t.show(part)
		}
	}
	if !t.shows(dir) {
		return
	}
	entries, _ := os.ReadDir(dir) // an unreadable folder has nothing to run
	for _, entry := range entries {
		link := filepath.Join(dir, entry.Name())
		if entry.Type() == fs.ModeSymlink && !leadsToSibling(link) && isProgram(link) && t.show(link) {
			t.scan(filepath.Dir(realPath(link)))
		}
	}
}

// dropUnseen takes from PATH the folders that a box does not show.
func (t *toolchains) dropUnseen() {
	t.path = slices.DeleteFunc(t.path, func(dir string) bool { return shadowed(dir) || !t.shows(realPath(dir)) })
}

func (t *toolchains) shows(path string) bool { return t.inSystem(path) || t.extra.shows(path) }

// inSystem reports whether the system folders show a path. Secrets within them
// are covered up.
func (t *toolchains) inSystem(path string) bool {
	return t.system.shows(path) && !slices.ContainsFunc(t.secrets, func(secret string) bool {
		return within(path, secret) && t.system.shows(secret)
	})
}

func (t *toolchains) secretsInSystem() []string {
	outermost := newView()
	for _, secret := range t.secrets {
		if t.system.shows(secret) {
			outermost.add(secret)
		}
	}
	return outermost.paths
}

func (t *toolchains) holdsSecret(path string) bool {
	return slices.ContainsFunc(t.secrets, func(secret string) bool { return within(secret, path) })
}

// leadsToSibling spares the resolving of most links in /usr/bin:
// the sibling is shown, or is a link that gets its own turn.
func leadsToSibling(link string) bool {
	target, err := os.Readlink(link)
	return err == nil && !strings.Contains(target, "/")
}

func isProgram(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// realPath resolves a path if it exists.
func realPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// programFolders are the names under which an installation keeps its programs.
var programFolders = []string{"bin", "sbin", "shims", "condabin", "libexec"}

// installation lists what the programs in a folder need beside it.
func installation(dir, home string) []string {
	// A package's dependencies are anywhere in the outermost node_modules.
	if project, _, ok := strings.Cut(dir+"/", "/node_modules/"); ok {
		return []string{project + "/node_modules"}
	}
	prefix := filepath.Dir(dir)
	if prefix == home || !slices.Contains(programFolders, filepath.Base(dir)) {
		return nil
	}
	var parts []string
	for _, layout := range language.Gather(func(l *language.Language) []language.Layout { return l.Layouts }) {
		if glob(prefix, layout.Marker) != nil {
			for _, part := range layout.Parts {
				parts = append(parts, glob(prefix, part)...)
			}
		}
	}
	return parts
}
