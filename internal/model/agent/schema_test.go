package agent

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

type summed struct {
	Summary string `json:"summary" jsonschema:"In short."`
}

type opinion struct {
	summed
	Verdict  string `json:"verdict" enum:"yes,no"`
	Findings []struct {
		Line int    `json:"line,omitempty"`
		Text string `json:"text"`
	} `json:"findings,omitempty" max:"2"`
}

func TestASchemaHasALooseFormAndAStrictOne(t *testing.T) {
	schema, err := SchemaOf(reflect.TypeFor[opinion]())
	if err != nil {
		t.Fatal(err)
	}
	const form = `{"type":"object","properties":{"summary":{"type":"string","description":"In short."},` +
		`"verdict":{"type":"string","enum":["yes","no"]},"findings":{"type":"array","items":{"type":"object",` +
		`"properties":{"line":{"type":"integer"},"text":{"type":"string"}},"required":[%s]%s},"maxItems":2}},` +
		`"required":[%s]%[2]s}`
	if want := fmt.Sprintf(form, `"text"`, "", `"summary","verdict"`); string(schema.source) != want {
		t.Errorf("got  %s\nwant %s", schema.source, want)
	}
	want := fmt.Sprintf(form, `"line","text"`, `,"additionalProperties":false`, `"summary","verdict","findings"`)
	if string(schema.strict) != want {
		t.Errorf("got  %s\nwant %s", schema.strict, want)
	}
}

func TestValidateSaysWhatIsWrong(t *testing.T) {
	schema, err := SchemaOf(reflect.TypeFor[opinion]())
	if err != nil {
		t.Fatal(err)
	}
	const valid, start = `{"verdict":"yes","summary":""}`, `{"verdict":"yes","summary":"","findings":`
	for _, c := range []struct{ name, answer, want string }{
		{"nothing", valid, "<nil>"},
		{"a field of its own", start + `[],"mood":"fine"}`, "<nil>"},
		{"no answer", " \n", "there was no answer"},
		{"null", "null", `want "object"`},
		{"prose", "Looks good. " + valid, "not JSON"},
		{"two answers", valid + valid, "not JSON"},
		{"no verdict", `{"summary":""}`, `missing properties: ["verdict"]`},
		{"a verdict of its own", `{"verdict":"lgtm","summary":""}`, "/verdict"},
		{"a fault deep inside", start + `[{"text":"","line":"7"}]}`, "/findings/items/properties/line"},
		{"too many", start + `[{"text":""},{"text":""},{"text":""}]}`, "maxItems"},
		{"too long", valid + strings.Repeat(" ", maxAnswer), "longer than 256 KiB"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := fmt.Sprint(schema.Validate([]byte(c.answer))); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}
