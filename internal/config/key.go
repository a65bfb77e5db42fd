package config

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/text/suggest"
)

// A key is one setting, or a section that holds further keys.
type key struct {
	name string
	read func(value)
	keys []key
}

// readKeys hands each entry of a mapping to its key. An entry with no value is
// as good as absent.
func (v value) readKeys(keys []key) {
	for _, e := range v.entries(fmt.Sprintf(`"key: value" lines, with keys such as %s`, keys[0].name)) {
		i := slices.IndexFunc(keys, func(k key) bool { return k.name == e.name })
		switch {
		case i < 0:
			e.value.problem("unknown key %.60q; %s", e.name, advise(e.name, keys))
		case isNull(e.value.node):
		case keys[i].read != nil:
			keys[i].read(e.value.under(e.name))
		default:
			e.value.under(e.name).readKeys(keys[i].keys)
		}
	}
}

func advise(unknown string, keys []key) string {
	var names, sections []string
	for _, k := range keys {
		names = append(names, k.name)
		if slices.ContainsFunc(k.keys, func(inner key) bool { return inner.name == unknown }) {
			sections = append(sections, k.name)
		}
	}
	if len(sections) > 0 {
		return "indent it under " + strings.Join(sections, " or ")
	}
	return fmt.Sprintf("the nearest valid key is %q", suggest.Nearest(unknown, names))
}
