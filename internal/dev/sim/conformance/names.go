package conformance

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// checkNames finds query parameters and JSON fields that the operation does not
// have. The schemas allow them and GitHub ignores them, so a misspelt one would
// otherwise go unnoticed.
func checkNames(op *openapi3.Operation, e githubsim.Exchange) error {
	var unknown []string
	for name := range e.Query {
		if op.Parameters.GetByInAndName(openapi3.ParameterInQuery, name) == nil {
			unknown = append(unknown, "?"+name)
		}
	}
	var body any
	if op.RequestBody != nil && json.Unmarshal(e.RequestBody, &body) == nil {
		unknown = append(unknown, unknownFields("body", body, forms(requestSchema(op)))...)
	}
	if unknown == nil {
		return nil
	}
	slices.Sort(unknown)
	return fmt.Errorf("not in the description: %s", strings.Join(unknown, ", "))
}

// unknownFields returns the paths of the fields in value that no schema names.
func unknownFields(path string, value any, schemas []*openapi3.Schema) []string {
	var unknown []string
	switch value := value.(type) {
	case []any:
		items := descend(schemas, func(s *openapi3.Schema) *openapi3.SchemaRef { return s.Items })
		for i, item := range value {
			unknown = append(unknown, unknownFields(fmt.Sprintf("%s[%d]", path, i), item, items)...)
		}
	case map[string]any:
		for name, field := range value {
			named := descend(schemas, func(s *openapi3.Schema) *openapi3.SchemaRef { return s.Properties[name] })
			if named == nil {
				unknown = append(unknown, path+"."+name)
				continue
			}
			unknown = append(unknown, unknownFields(path+"."+name, field, named)...)
		}
	}
	return unknown
}

// descend returns every form of one part of the schemas.
func descend(schemas []*openapi3.Schema, part func(*openapi3.Schema) *openapi3.SchemaRef) []*openapi3.Schema {
	var found []*openapi3.Schema
	for _, s := range schemas {
		if ref := part(s); ref != nil {
			found = append(found, forms(ref.Value)...)
		}
	}
	return found
}

// forms returns a schema and all that it is composed of.
func forms(s *openapi3.Schema) []*openapi3.Schema {
	all := []*openapi3.Schema{s}
	for _, ref := range slices.Concat(s.OneOf, s.AnyOf, s.AllOf) {
		all = append(all, forms(ref.Value)...)
	}
	return all
}
