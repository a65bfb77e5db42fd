package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema is the form of an answer.
type Schema struct {
	source   []byte
	strict   []byte // every field required and no others, as OpenAI demands
	resolved *jsonschema.Resolved
}

// SchemaOf derives a schema from a struct. A field is required unless it is omitempty. Its tags may also give a
// description (jsonschema), the values that it can have (enum, with commas) and a list's greatest length (max).
func SchemaOf(answer reflect.Type) (_ *Schema, err error) {
	derive := func(strict bool) (schema *jsonschema.Schema, text []byte, err error) {
		if schema, err = jsonschema.ForType(answer, nil); err == nil {
			refine(schema, answer, strict)
			text, err = json.Marshal(schema)
		}
		return schema, text, err
	}
	var s Schema
	var loose *jsonschema.Schema
	if _, s.strict, err = derive(true); err != nil {
		return nil, err
	}
	if loose, s.source, err = derive(false); err == nil {
		s.resolved, err = loose.Resolve(nil)
	}
	return &s, err
}

func refine(s *jsonschema.Schema, t reflect.Type, strict bool) {
	if t.Kind() == reflect.Slice {
		s.Type, s.Types = "array", nil // never null
		refine(s.Items, t.Elem(), strict)
	}
	if t.Kind() != reflect.Struct {
		return
	}
	if strict {
		s.Required = s.PropertyOrder
	} else {
		s.AdditionalProperties = nil
	}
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
		refine(property, field.Type, strict)
	}
}

func (s *Schema) String() string { return string(s.source) }

// Validate says what is wrong with an answer, in words meant for the agent's second try.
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
	return s.resolved.Validate(document)
}
