package config

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/text/suggest"
)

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
