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

func schemaFor[A any](t *testing.T) *Schema {
	t.Helper()
	schema, err := SchemaOf(reflect.TypeFor[A]())
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestASchemaIsDerivedFromItsType(t *testing.T) {
	const want = `{"type":"object","properties":{"summary":{"type":"string","description":"In short."},` +
		`"verdict":{"type":"string","enum":["yes","no"]},"findings":{"type":"array","items":{"type":"object",` +
		`"properties":{"line":{"type":"integer"},"text":{"type":"string"}},"required":["text"]},"maxItems":2}},` +
		`"required":["summary","verdict"]}`
	if got := schemaFor[opinion](t).String(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheCommonSchemaHasALooseFormAndAStrictOne(t *testing.T) {
	type ruling struct {
		Verdict string `json:"verdict" enum:"no,never"`
		Law     bool   `json:"law"`
	}
	common, err := Common(schemaFor[opinion](t), schemaFor[ruling](t))
	if err != nil {
		t.Fatal(err)
	}
	const form = `{"type":"object","properties":{"summary":{"type":["string","null"]},` +
		`"verdict":{"type":["string","null"],"enum":["yes","no","never",null]},"findings":{"type":["array","null"],` +
		`"items":{"type":"object","properties":{"line":{"type":["integer","null"]},"text":{"type":["string","null"]}}%s}},` +
		`"law":{"type":["boolean","null"]}}%s}`
	if want := fmt.Sprintf(form, "", ""); string(common.source) != want {
		t.Errorf("got  %s\nwant %s", common.source, want)
	}
	const closed = `,"required":[%s],"additionalProperties":false`
	want := fmt.Sprintf(form, fmt.Sprintf(closed, `"line","text"`),
		fmt.Sprintf(closed, `"summary","verdict","findings","law"`))
	if string(common.strict) != want {
		t.Errorf("got  %s\nwant %s", common.strict, want)
	}

	type clash struct {
		Summary int `json:"summary"`
	}
	if _, err := Common(schemaFor[opinion](t), schemaFor[clash](t)); !strings.Contains(fmt.Sprint(err), "summary") {
		t.Errorf("answers that disagree gave %v", err)
	}
}

func TestValidateSaysWhatIsWrong(t *testing.T) {
	schema := schemaFor[opinion](t)
	const valid, start = `{"verdict":"yes","summary":""}`, `{"verdict":"yes","summary":"","findings":`
	for _, c := range []struct{ name, answer, want string }{
		{"nothing", valid, "<nil>"},
		{"a field of its own", start + `[],"mood":"fine"}`, "<nil>"},
		{"null for what may be left out", start + `[{"text":"","line":null}],"law":null}`, "<nil>"},
		{"null for what may not", `{"verdict":null,"summary":""}`, `missing properties: ["verdict"]`},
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
