package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func loadSchema(path string) (*ast.Schema, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	document, err := parser.ParseSchemas(validator.Prelude, &ast.Source{Name: path, Input: string(text)})
	if err != nil {
		return nil, err
	}
	// GitHub deprecates fields whose interface does not, which the validator
	// forbids. No directive on a field bears on whether a request is valid.
	for _, definition := range document.Definitions {
		for _, field := range definition.Fields {
			field.Directives = nil
		}
	}
	return validator.ValidateSchemaDocument(document)
}

func (c *Checker) checkGraphQL(e githubsim.Exchange) error {
	schema, err := c.schema()
	if err != nil {
		return fmt.Errorf("loading GitHub's GraphQL schema: %w", err)
	}
	if err := validateDocument(schema, e.RequestBody); err != nil {
		return fmt.Errorf("request %s: %w", e.Operation, err)
	}
	return nil
}

// validateDocument holds a request's document and variables to the schema.
func validateDocument(schema *ast.Schema, body []byte) error {
	var request struct {
		Query         string         `json:"query"`
		OperationName string         `json:"operationName"`
		Variables     map[string]any `json:"variables"`
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return err
	}
	document, problems := gqlparser.LoadQueryWithRules(schema, request.Query, nil)
	if len(problems) > 0 {
		return problems
	}
	operation := document.Operations.ForName(request.OperationName)
	if operation == nil {
		return fmt.Errorf("no operation is named %q", request.OperationName)
	}
	for _, name := range slices.Sorted(maps.Keys(request.Variables)) {
		if operation.VariableDefinitions.ForName(name) == nil {
			return fmt.Errorf("variable $%s is not declared", name)
		}
	}
	_, err := validator.VariableValues(schema, operation, request.Variables)
	return err
}
