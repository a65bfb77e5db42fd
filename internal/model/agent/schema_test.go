package agent

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/instructions"
)

func schemaOf(t *testing.T, name instructions.Name) *Schema {
	t.Helper()
	source, err := instructions.Schema(name)
	if err != nil {
		t.Fatal(err)
	}
	schema, err := NewSchema(source)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestEverySchemaHasAStrictForm(t *testing.T) {
	files, _ := fs.Glob(os.DirFS("../../../instructions/schemas"), "*.json")
	if len(files) == 0 {
		t.Fatal("no schemas")
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			schema := schemaOf(t, instructions.Name(strings.TrimSuffix(file, ".json")))
			var strict map[string]any
			if err := json.Unmarshal(schema.strict, &strict); err != nil {
				t.Fatal(err)
			}
			answer, _ := json.Marshal(strictExample(t, strict))
			if err := schema.Validate(answer); err != nil {
				t.Errorf("%s fits the strict form, but: %v", answer, err)
			}
		})
	}
}

// strictExample makes a value that fits a schema, checking on the way that OpenAI would take the schema.
func strictExample(t *testing.T, schema map[string]any) any {
	if choices, ok := schema["enum"].([]any); ok {
		return choices[0]
	}
	switch schema["type"] {
	case "string":
		return ""
	case "boolean":
		return false
	case "integer":
		return 0
	case "array":
		return []any{strictExample(t, schema["items"].(map[string]any))}
	}
	object := map[string]any{}
	for name, property := range schema["properties"].(map[string]any) {
		object[name] = strictExample(t, property.(map[string]any))
		if !slices.Contains(schema["required"].([]any), any(name)) || schema["additionalProperties"] != false {
			t.Errorf("%s is optional, or in an open object", name)
		}
	}
	return object
}

func TestASchemaWithNoStrictFormIsRefused(t *testing.T) {
	if _, err := NewSchema([]byte(`{"type":"object","properties":{"a":{"oneOf":[{"type":"string"}]}}}`)); err == nil {
		t.Error("oneOf was dropped in silence")
	}
}

func TestValidateSaysWhatIsWrong(t *testing.T) {
	schema := schemaOf(t, instructions.Review)
	const valid = `{"verdict":"approve","summary":""}`
	for _, c := range []struct{ name, answer, want string }{
		{"nothing", valid, "<nil>"},
		{"no answer", " \n", "there was no answer"},
		{"null", "null", "want object"},
		{"prose", "Looks good. " + valid, "not JSON"},
		{"two answers", valid + valid, "not JSON"},
		{"no verdict", `{"summary":""}`, "missing property 'verdict'"},
		{"a verdict of its own", `{"verdict":"lgtm","summary":""}`, "/verdict"},
		{"a fault deep inside", `{"verdict":"approve","summary":"","findings":[{"severity":"blocker","message":"","line":"7"}]}`, "/findings/0/line"},
		{"too long", valid + strings.Repeat(" ", maxAnswer), "longer than 256 KiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fmt.Sprint(schema.Validate([]byte(c.answer))); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
