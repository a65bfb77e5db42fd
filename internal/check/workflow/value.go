package workflow

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A value is a piece of a workflow, or what an expression comes to.
type value struct {
	kind  kind
	text  string
	keys  []string // of an object, in the order of items
	items []value
}

type kind int

// Whatever is made from one of the last two is of that kind too.
const (
	null kind = iota
	scalar
	literal // a number, true or false
	list
	object
	unknown // only CI's own run knows it
	secret
)

func text(s string) value { return value{kind: scalar, text: s} }

func truth(is bool) value {
	if is {
		return value{kind: literal, text: "true"}
	}
	return value{kind: literal, text: "false"}
}

func (v *value) UnmarshalYAML(node *yaml.Node) error {
	*v = valueOf(node)
	return nil
}

func valueOf(node *yaml.Node) (v value) {
	switch {
	case node.Kind == yaml.AliasNode:
		return valueOf(node.Alias)
	case node.Kind == yaml.SequenceNode:
		v.kind = list
		for _, item := range node.Content {
			v.items = append(v.items, valueOf(item))
		}
	case node.Kind == yaml.MappingNode:
		v.kind = object
		for pair := range slices.Chunk(node.Content, 2) {
			v.keys, v.items = append(v.keys, pair[0].Value), append(v.items, valueOf(pair[1]))
		}
	case node.Tag == "!!str":
		return text(node.Value)
	case node.Tag != "!!null":
		return value{kind: literal, text: node.Value}
	}
	return v
}

func (v value) known() bool { return v.kind < unknown }

func (v value) isTrue() bool {
	switch v.kind {
	case scalar:
		return v.text != ""
	case literal:
		return v.text != "0" && !strings.EqualFold(v.text, "false")
	default:
		return v.kind != null
	}
}

func (v value) index(key string) int {
	return slices.IndexFunc(v.keys, func(k string) bool { return strings.EqualFold(k, key) })
}

// get returns a field. An unknown object may have some that are known.
func (v value) get(key string) value {
	if i := v.index(key); i >= 0 {
		return v.items[i]
	} else if v.known() {
		return value{}
	}
	return value{kind: v.kind}
}

// with returns a copy that has one field more, or another value for it.
func (v value) with(key string, item value) value {
	v.kind, v.items = max(v.kind, object), slices.Clone(v.items)
	if i := v.index(key); i >= 0 {
		v.items[i] = item
	} else {
		v.keys, v.items = append(slices.Clip(v.keys), key), append(v.items, item)
	}
	return v
}

// over lays an object's fields over another's.
func (v value) over(base value) value {
	for i, key := range v.keys {
		base = base.with(key, v.items[i])
	}
	return base
}

// texts lists all that a value says, at any depth.
func (v value) texts() (all []string) {
	if v.text != "" {
		return []string{v.text}
	}
	for _, item := range v.items {
		all = append(all, item.texts()...)
	}
	return all
}

func (v value) String() string { return strings.Join(v.texts(), " ") }
