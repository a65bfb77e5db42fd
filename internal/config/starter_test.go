package config

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
)

func TestADetectedGateIsTheSameOnceUncommented(t *testing.T) {
	detected := []evidence.Gate{
		{Name: "build", Command: "go build ./..."},
		{Name: "test:go", Command: "go test ./...", Paths: []string{"**", "!docs/**"}},
		{Name: "test:web", Command: "npm run test", Dir: "web", Paths: []string{"**", "!*.md", "!**/*.go", "web/**"}},
	}
	text, err := Starter{Personas: Personas{Pack: defaultPack}, Detected: evidence.Build{Gates: detected}}.Text()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, mustParse(t, string(text)).Build.Gates, nil)
	uncommented := strings.NewReplacer("# gates:", "gates:", "#   ", "  ").Replace(string(text))
	equal(t, mustParse(t, uncommented).Build.Gates, detected)
}
