package proof

import (
	"bytes"
	"cmp"
	"io/fs"
	"regexp"
	"slices"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Beyond these sizes, of one file and of a whole change, source is not read.
const (
	maxSource = 1 << 20
	maxChange = 12 << 20
)

// A file is an edit, read on both sides.
type file struct {
	Edit
	language *language.Language
	old, new *source.File
}

// tokens is one side's code in any language, tests and all.
func (f file) tokens(side *source.File) source.Code {
	if f.language.Reader != nil || !language.IsSource(f.Path) || len(side.Content) > maxSource {
		return side.Code
	}
	return language.Lex(f.Path, side.Content)
}

// isProduct reports whether the file is code, and is not only there for the tests.
func (f file) isProduct() bool {
	return language.IsSource(f.Path) && !f.new.ForTests && settingsKeys(f.Path) == nil && !isExample(f.Path)
}

// A Diff is a change, read.
type Diff struct {
	Change
	files          []file
	tests, helpers []pairing      // of the old ones
	added          []*source.Unit // the tests and helpers that succeed no old one
	existed        collect.Set    // every old unit, by its identity
	removed        removal
	scripts        map[string][]string // by a gate's folder: the edited files that the gates there run through
	found          []evidence.Tampering
}

// Read reads a change's source.
func Read(c Change) *Diff {
	d := &Diff{Change: c, existed: collect.Set{}, scripts: map[string][]string{}}
	var old, current []*source.Unit
	left := maxChange
	for _, e := range slices.SortedFunc(slices.Values(c.Edits), testsFirst) {
		if signs().Vendored.MatchString(e.Path) ||
			(e.Old == nil) == (e.New == nil) && bytes.Equal(e.Old, e.New) {
			continue
		}
		limit := min(maxSource, left/2)
		f := file{e, language.Of(e.Path), language.Read(e.Path, e.Old, limit), language.Read(e.Path, e.New, limit)}
		if len(f.old.Code)+len(f.new.Code) > 0 {
			left -= min(len(e.Old), limit) + min(len(e.New), limit)
		}
		d.files, old, current = append(d.files, f), append(old, f.old.Units...), append(current, f.new.Units...)
	}
	for _, u := range old {
		d.existed[identity(u)] = true
	}
	source.FindAssertions(old)
	source.FindAssertions(current)
	var addedHelpers []*source.Unit
	d.tests, d.added = match(collect.Filter(old, source.IsTest), collect.Filter(current, source.IsTest))
	d.helpers, addedHelpers = match(collect.Filter(old, source.IsHelper), collect.Filter(current, source.IsHelper))
	d.added = append(d.added, addedHelpers...)
	d.inspect()
	return d
}

var examples = regexp.MustCompile(`^_?(examples?|samples?|demos?)/|/examples/`)

func isExample(name string) bool { return examples.MatchString(name) }

// Findings lists what reading alone has found.
func (d *Diff) Findings() []evidence.Tampering {
	return normalize(collect.Filter(d.found, func(f evidence.Tampering) bool { return !isExample(f.Path) }))
}

// testsFirst orders edits so that a huge change uses up its allowance on what matters most.
func testsFirst(a, b Edit) int {
	switch aIsTest := language.IsTestFile(a.Path); {
	case aIsTest == language.IsTestFile(b.Path):
		return cmp.Compare(a.Path, b.Path)
	case aIsTest:
		return -1
	}
	return 1
}

// currentPairs pairs all the new test code with what it was, which is an empty unit if it was added.
func (d *Diff) currentPairs() []pairing {
	all := collect.Filter(slices.Concat(d.tests, d.helpers), func(f pairing) bool { return f.new != nil })
	for _, u := range d.added {
		all = append(all, pairing{&source.Unit{}, u})
	}
	return all
}

func identity(u *source.Unit) string { return u.Path + " " + u.Text }

// read returns a file of a tree, or nil if it cannot be read.
func read(tree fs.FS, name string) []byte {
	content, _ := fs.ReadFile(tree, name)
	return content
}

// A cachedTree reads each file once, however many packages' gates lead to it.
type cachedTree struct {
	fs.FS
	files map[string][]byte
}

func cache(tree fs.FS) fs.FS { return cachedTree{tree, map[string][]byte{}} }

// ReadFile implements fs.ReadFileFS.
func (r cachedTree) ReadFile(name string) ([]byte, error) {
	if _, known := r.files[name]; !known {
		r.files[name] = read(r.FS, name)
	}
	if r.files[name] == nil {
		return nil, fs.ErrNotExist
	}
	return slices.Clone(r.files[name]), nil
}

// list returns the names in a folder of a tree.
func list(tree fs.FS, dir string) []string {
	entries, _ := fs.ReadDir(tree, dir)
	return collect.Texts(entries, fs.DirEntry.Name)
}
