package conformance

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A Shape has the JSON types that each field is known to take, by a path such as ".commits[].message".
// A field that has only ever been null has none.
type Shape map[string][]string

// ShapeOf is that of one document.
func ShapeOf(document []byte) Shape {
	s := Shape{}
	s.addValue("", gjson.ParseBytes(document))
	return s
}

func (s Shape) add(path, kind string) {
	kinds := s[path]
	if kind != "" && !slices.Contains(kinds, kind) {
		kinds = append(kinds, kind)
	}
	s[path] = kinds
}

func (s Shape) addValue(path string, value gjson.Result) {
	switch {
	case value.IsObject():
		s.add(path, "object")
		for name, field := range value.Map() {
			s.addValue(path+"."+name, field)
		}
	case value.IsArray():
		s.add(path, "array")
		for _, item := range value.Array() {
			s.addValue(path+"[]", item)
		}
	case value.IsBool():
		s.add(path, "boolean")
	case value.Type == gjson.Null:
		s.add(path, "")
	default:
		s.add(path, strings.ToLower(value.Type.String()))
	}
}

// Conflicts lists the fields that a document has with another type.
func (s Shape) Conflicts(document []byte) (conflicts []string) {
	found := ShapeOf(document)
	for _, path := range slices.Sorted(maps.Keys(found)) {
		for _, kind := range found[path] {
			if known := s[path]; known != nil && !slices.Contains(known, kind) {
				conflicts = append(conflicts, fmt.Sprintf("%s is %s, not %s", path, kind, strings.Join(known, " or ")))
			}
		}
	}
	return conflicts
}

// Trim removes from a document the fields that the shape lacks.
func (s Shape) Trim(document []byte) []byte { return []byte(s.trim("", gjson.ParseBytes(document))) }

func (s Shape) trim(path string, value gjson.Result) string {
	var kept []string
	switch {
	case value.IsObject():
		for name, field := range value.ForEach {
			if _, known := s[path+"."+name.Str]; known {
				kept = append(kept, name.Raw+":"+s.trim(path+"."+name.Str, field))
			}
		}
		return "{" + strings.Join(kept, ",") + "}"
	case value.IsArray():
		for _, item := range value.Array() {
			kept = append(kept, s.trim(path+"[]", item))
		}
		return "[" + strings.Join(kept, ",") + "]"
	}
	return value.Raw
}
