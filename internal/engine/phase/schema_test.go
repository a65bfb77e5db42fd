package phase

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/model/agent"
)

var update = flag.Bool("update", false, "rewrite docs/schemas")

// People write agents of their own against these, so a change to an answer's type must be seen in the docs.
func TestThePublishedSchemasAreTheAnswersOwn(t *testing.T) {
	for name, derive := range map[string]func() (*agent.Schema, error){
		"audit":       agent.SchemaOf[auditAnswer],
		"decide":      agent.SchemaOf[decideAnswer],
		"decompose":   agent.SchemaOf[decomposeAnswer],
		"diagnose":    agent.SchemaOf[diagnoseAnswer],
		"fix":         agent.SchemaOf[fixAnswer],
		"implement":   agent.SchemaOf[implementAnswer],
		"learn":       agent.SchemaOf[learnAnswer],
		"plan":        agent.SchemaOf[planAnswer],
		"plan-review": agent.SchemaOf[planReviewAnswer],
		"propose":     agent.SchemaOf[proposeAnswer],
		"question":    agent.SchemaOf[questionAnswer],
		"research":    agent.SchemaOf[researchAnswer],
		"resolve":     agent.SchemaOf[call.Progress],
		"review":      agent.SchemaOf[reviewAnswer],
		"spec":        agent.SchemaOf[specAnswer],
	} {
		file := "../../../docs/schemas/" + name + ".json"
		derived := append(must(json.MarshalIndent(json.RawMessage(must(derive()).String()), "", "  ")), '\n')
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
