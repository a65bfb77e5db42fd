package internal

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "colony.example/colony/"

// layers runs from the top down. A package may import only from the layers below its own.
var layers = [][]string{
	{"cmd/colony"},
	{"cli", "stories", "stories/brittle", "stories/supervisor", "bench"},
	{"demo", "local"},
	{"doctor"},
	{"server"},
	{"webhook", "slack", "web", "live"},
	{"intake"},
	{"worker"},
	{"phase"},
	{"cilog", "report"},
	{"publish"},
	{"proof"},
	{"agent", "gate", "guard", "house"},
	{"workspace"},
	{"gateway"},
	{"sandbox"},
	{"sandbox/supervisor"},
	{"github"},
	{"store"},
	{"config", "spec", "command"},
	{"markup", "instructions", "instructions/personas"},
	{"run", "panics", "secret", "suggest", "testenv", "colony.example/colony"},
}

// fenced lists the imports that only some packages may have.
var fenced = map[string][]string{
	"github.com/google/go-github":             {"github"},
	"github.com/palantir/go-githubapp":        {"github"},
	"github.com/bradleyfalzon/ghinstallation": {"github"},
	"modernc.org/sqlite":                      {"store"},
	module + "internal/sim":                   {"demo", "bench"},
}

func short(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/")
}

func layerOf(name string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		name := short(paths[0])
		simulator := strings.HasPrefix(name, "sim/")
		if layerOf(name) < 0 && !simulator {
			t.Errorf("%s has no place in the layers", name)
		}
		for _, imported := range paths[1:] {
			for prefix, allowed := range fenced {
				if strings.HasPrefix(imported, prefix) && !slices.Contains(allowed, name) && !simulator {
					t.Errorf("%s imports %s, which only %v may", name, imported, allowed)
				}
			}
			switch target := layerOf(short(imported)); {
			case !strings.HasPrefix(imported+"/", module) || target < 0:
			case simulator && short(imported) != "testenv":
				t.Errorf("%s imports %s: a simulator must not share Colony's mistakes", name, short(imported))
			case target <= layerOf(name):
				t.Errorf("%s imports %s, which is not below it", name, short(imported))
			}
			if name == "run" && slices.Contains([]string{"context", "io", "os", "net", "database/sql"}, imported) {
				t.Errorf("run imports %s, and must do no I/O", imported)
			}
			if name == "sandbox/supervisor" && (strings.HasPrefix(imported, "net") || strings.HasPrefix(imported, module) || imported == "regexp") {
				t.Errorf("the supervisor imports %s, and would wait for the rest of Colony's inits before every command", imported)
			}
		}
	}
}
