package phase

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"testing"

	"colony.example/colony/internal/model/agent"
)

var update = flag.Bool("update", false, "rewrite docs/schemas")

// People write agents of their own against these, so a change to an answer's type must be seen in the docs.
func TestThePublishedSchemasAreTheAnswersOwn(t *testing.T) {
	for name, answer := range answers {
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
