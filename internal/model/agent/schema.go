package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is the form of an answer.
type Schema struct {
	tree     *jsonschema.Schema
	source   []byte
	strict   []byte // of a common schema: every field required, or null, and no others, as OpenAI demands
	resolved *jsonschema.Resolved
}

// SchemaOf derives a schema from a struct. A field is required unless it is omitempty. Its tags may also give a
// description (jsonschema), the values that it can have (enum, with commas) and a list's greatest length (max).
func SchemaOf(answer reflect.Type) (*Schema, error) {
	tree, err := jsonschema.ForType(answer, nil)
	if err != nil {
		return nil, err
	}
	refine(tree, answer)
	s := &Schema{tree: tree}
	if s.source, err = json.Marshal(tree); err == nil {
		s.resolved, err = tree.Resolve(nil)
	}
	return s, err
}

func refine(s *jsonschema.Schema, t reflect.Type) {
	if t.Kind() == reflect.Slice {
		s.Type, s.Types = "array", nil // never null
		refine(s.Items, t.Elem())
	}
	if t.Kind() != reflect.Struct {
		return
	}
	s.AdditionalProperties = nil
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		property := s.Properties[name]
		if property == nil { // an embedded struct, whose fields follow
			continue
		}
		for value := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
			property.Enum = append(property.Enum, value)
		}
		if most, err := strconv.Atoi(field.Tag.Get("max")); err == nil {
			property.MaxItems = &most
		}
		refine(property, field.Type)
	}
}

// Common is a schema that admits the answers of all the others. It is for programs to be given, and validates nothing.
func Common(schemas ...*Schema) (_ *Schema, err error) {
	common := &Schema{tree: &jsonschema.Schema{}}
	for _, s := range schemas {
		err = errors.Join(err, widen(common.tree, s.tree))
	}
	loose, strict := common.tree.CloneSchemas(), common.tree.CloneSchemas()
	allowNull(loose, false)
	allowNull(strict, true)
	if err == nil {
		common.source, err = json.Marshal(loose)
	}
	if err == nil {
		common.strict, err = json.Marshal(strict)
	}
	return common, err
}

// widen makes a schema admit what another does.
func widen(s, other *jsonschema.Schema) (err error) {
	if s.Type != "" && (s.Type != other.Type || (s.Enum == nil) != (other.Enum == nil)) {
		return errors.New("answers disagree on its type")
	}
	s.Type = other.Type
	for _, value := range other.Enum {
		if !slices.Contains(s.Enum, value) {
			s.Enum = append(s.Enum, value)
		}
	}
	if other.Items != nil {
		s.Items = cmp.Or(s.Items, &jsonschema.Schema{})
		return widen(s.Items, other.Items)
	}
	for _, name := range other.PropertyOrder {
		if s.Properties == nil {
			s.Properties = map[string]*jsonschema.Schema{}
		}
		if s.Properties[name] == nil {
			s.Properties[name], s.PropertyOrder = &jsonschema.Schema{}, append(s.PropertyOrder, name)
		}
		if failed := widen(s.Properties[name], other.Properties[name]); failed != nil {
			err = errors.Join(err, fmt.Errorf("%s: %w", name, failed))
		}
	}
	return err
}

func allowNull(s *jsonschema.Schema, strict bool) {
	if s.Items != nil {
		allowNull(s.Items, strict)
	}
	if strict && s.Properties != nil {
		s.Required, s.AdditionalProperties = s.PropertyOrder, &jsonschema.Schema{Not: &jsonschema.Schema{}}
	}
	for _, property := range s.Properties {
		allowNull(property, strict)
		if property.Type, property.Types = "", []string{property.Type, "null"}; property.Enum != nil {
			property.Enum = append(slices.Clip(property.Enum), nil)
		}
	}
}

func (s *Schema) String() string { return string(s.source) }

// Validate says what is wrong with an answer, in words meant for the agent's next try. A null is a field left out.
func (s *Schema) Validate(answer []byte) error {
	var document any
	switch {
	case len(bytes.TrimSpace(answer)) == 0:
		return errors.New("there was no answer")
	case len(answer) > maxAnswer:
		return fmt.Errorf("it is longer than %d KiB", maxAnswer>>10)
	}
	if err := json.Unmarshal(answer, &document); err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	dropNulls(document)
	return s.resolved.Validate(document)
}

func dropNulls(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	case map[string]any:
		for name, field := range value {
			if dropNulls(field); field == nil {
				delete(value, name)
			}
		}
	}
}
