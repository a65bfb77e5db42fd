package config

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

func referencePage(t *testing.T) string { return docsPage(t, "configuration.md") }

func docsPage(t *testing.T, name string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func paths(prefix string, keys section) []string {
	var all []string
	for _, k := range keys {
		if inner, ok := k.reader.(section); ok {
			all = append(all, paths(prefix+k.name+".", inner)...)
		} else {
			all = append(all, prefix+k.name)
		}
	}
	return all
}

func TestReferenceListsExactlyTheAcceptedKeys(t *testing.T) {
	_, section, _ := strings.Cut(referencePage(t), "## Reference")
	section, _, _ = strings.Cut(section, "\n## ")
	var documented []string
	for _, row := range regexp.MustCompile("(?m)^\\| `(.*?)` \\|").FindAllStringSubmatch(section, -1) {
		documented = append(documented, strings.Split(row[1], "`, `")...)
	}
	accepted := paths("", defaults(new(Error)).keys(new(choice)))
	slices.Sort(documented)
	slices.Sort(accepted)
	equal(t, documented, accepted)
}

func TestReferenceNamesWhatIsBuiltIn(t *testing.T) {
	page := referencePage(t)
	for _, name := range slices.Concat(models(), alwaysProtected, paths("", personaKeys(new(run.Persona))),
		paths("| `", gateOptions(new(evidence.Gate)))) {
		if !strings.Contains(page, name) {
			t.Errorf("%s is not documented", name)
		}
	}
}

var yamlExample = regexp.MustCompile("(?s)```yaml\n(.*?)```")

func TestEveryRecipeParses(t *testing.T) {
	recipes := strings.Split(docsPage(t, "recipes.md"), "\n## ")[1:]
	equal(t, len(recipes), 4)
	for _, recipe := range recipes {
		example := yamlExample.FindStringSubmatch(recipe)
		if example == nil {
			t.Fatalf("%.40q has no settings", recipe)
		}
		mustParse(t, example[1])
	}
}

func TestReferenceExamplesParse(t *testing.T) {
	examples := yamlExample.FindAllStringSubmatch(referencePage(t), -1)
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	for _, example := range examples {
		mustParse(t, example[1])
	}
}
