package config

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run"
)

func TestADetectedGateIsTheSameOnceUncommented(t *testing.T) {
	detected := []run.Gate{
		{Name: "build", Command: "go build ./..."},
		{Name: "test:go", Command: "go test ./...", Paths: []string{"**", "!docs/**"}},
		{Name: "test:web", Command: "npm run test", Dir: "web", Paths: []string{"**", "!*.md", "!**/*.go", "web/**"}},
	}
	text, err := Starter{Personas: Cast{Pack: defaultPack}, Detected: run.Checks{Gates: detected}}.Text()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, mustParse(t, string(text)).Checks.Gates, nil)
	uncommented := strings.NewReplacer("# gates:", "gates:", "#   ", "  ").Replace(string(text))
	equal(t, mustParse(t, uncommented).Checks.Gates, detected)
}
