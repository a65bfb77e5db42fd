package config

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/text/suggest"
)

// A value is a YAML node that knows where it stands, so that it can report what
// is wrong with it.
type value struct {
	source *source
	node   *yaml.Node // never an alias
	path   string     // such as "budget.per_run"; empty for the whole file
	line   int
}

func (v value) problem(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if v.path != "" {
		message = v.path + ": " + message
	}
	v.source.problem(v.line, "%s", message)
}

func (v value) expected(what string) {
	found := fmt.Sprintf("%.60q", v.node.Value)
	switch {
	case v.node.Kind == yaml.MappingNode:
		found = "a mapping"
	case v.node.Kind == yaml.SequenceNode:
		found = "a list"
	case isNull(v.node):
		found = "nothing"
	}
	v.problem("expected %s, found %s", what, found)
}

func (v value) child(node *yaml.Node, line int) value {
	if node.Alias != nil {
		node = node.Alias
	}
	return value{source: v.source, node: node, path: v.path, line: line}
}

func (v value) under(name string) value {
	v.path = strings.TrimPrefix(v.path+"."+name, ".")
	return v
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }

// items lists a sequence, without its empty items.
func (v value) items(what string) []value {
	if v.node.Kind != yaml.SequenceNode {
		v.expected(what)
		return nil
	}
	var items []value
	for _, node := range v.node.Content {
		if !isNull(node) {
			items = append(items, v.child(node, node.Line))
		}
	}
	return items
}

type entry struct {
	name  string
	value value
}

// entries lists a mapping in the file's order, followed by what "<<" merges in.
func (v value) entries(what string) []entry {
	if v.node.Kind != yaml.MappingNode {
		v.expected(what)
		return nil
	}
	var entries, merged []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(v.node.Content, 2) {
		name, val := v.child(pair[0], pair[0].Line).node, v.child(pair[1], pair[0].Line)
		first, repeated := lines[name.Value]
		switch {
		case name.ShortTag() == "!!merge":
			merged = append(merged, val.mergedEntries(what)...)
		case repeated:
			val.problem("duplicate key %.60q, first set on line %d", name.Value, first)
		default:
			lines[name.Value] = val.line
			entries = append(entries, entry{name.Value, val})
		}
	}
	for _, e := range merged {
		if _, overridden := lines[e.name]; !overridden {
			lines[e.name] = e.value.line
			entries = append(entries, e)
		}
	}
	return entries
}

func (v value) mergedEntries(what string) []entry {
	if v.node.Kind != yaml.SequenceNode {
		return v.entries(what)
	}
	var entries []entry
	for _, item := range v.items(what) {
		entries = append(entries, item.entries(what)...)
	}
	return entries
}

// A key is one setting, or a section.
type key struct {
	name string
	reader
}

// A reader stores a value, or reports what is wrong with it.
type reader interface{ read(value) }

type readFunc func(value)

func (f readFunc) read(v value) { f(v) }

// A section is a mapping with fixed keys.
type section []key

// read hands each entry to its key. An entry with no value is as good as absent.
func (s section) read(v value) {
	for _, e := range v.entries(`"key: value" lines, with keys such as ` + s[0].name) {
		if k := s.find(e.name); k == nil {
			e.value.problem("unknown key %.60q; %s", e.name, s.hint(e.name))
		} else if !isNull(e.value.node) {
			k.read(e.value.under(e.name))
		}
	}
}

func (s section) find(name string) reader {
	if i := slices.IndexFunc(s, func(k key) bool { return k.name == name }); i >= 0 {
		return s[i].reader
	}
	return nil
}

func (s section) hint(unknown string) string {
	var names, sections []string
	for _, k := range s {
		names = append(names, k.name)
		if inner, _ := k.reader.(section); inner.find(unknown) != nil {
			sections = append(sections, k.name)
		}
	}
	if len(sections) > 0 {
		return "indent it under " + strings.Join(sections, " or ")
	}
	return fmt.Sprintf("the nearest valid key is %q", suggest.Nearest(unknown, names))
}
