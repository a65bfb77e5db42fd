package phase

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/model/agent"
)

var update = flag.Bool("update", false, "rewrite docs/schemas")

// People write agents of their own against these, so a change to an answer's type must be seen in the docs.
func TestThePublishedSchemasAreTheAnswersOwn(t *testing.T) {
	for name, answer := range map[string]reflect.Type{
		"audit":       reflect.TypeFor[auditAnswer](),
		"decide":      reflect.TypeFor[decideAnswer](),
		"decompose":   reflect.TypeFor[decomposeAnswer](),
		"diagnose":    reflect.TypeFor[diagnoseAnswer](),
		"fix":         reflect.TypeFor[fixAnswer](),
		"implement":   reflect.TypeFor[implementAnswer](),
		"learn":       reflect.TypeFor[learnAnswer](),
		"plan":        reflect.TypeFor[planAnswer](),
		"plan-review": reflect.TypeFor[planReviewAnswer](),
		"propose":     reflect.TypeFor[proposeAnswer](),
		"question":    reflect.TypeFor[questionAnswer](),
		"research":    reflect.TypeFor[researchAnswer](),
		"resolve":     reflect.TypeFor[call.Progress](),
		"review":      reflect.TypeFor[reviewAnswer](),
		"spec":        reflect.TypeFor[specAnswer](),
	} {
		file := "../../../docs/schemas/" + name + ".json"
		schema := json.RawMessage(must(agent.SchemaOf(answer)).String())
		derived := append(must(json.MarshalIndent(schema, "", "  ")), '\n')
		if *update {
			if err := os.WriteFile(file, derived, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(must(os.ReadFile(file)), derived) {
			t.Errorf("%s is out of date: run this test with -update", file)
		}
	}
}
