package config

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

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
	_, section, _ := strings.Cut(docsPage(t, "reference/settings.md"), "## All settings")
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
	for page, names := range map[string][]string{
		"reference/settings.md": slices.Concat(models(), paths("", personaKeys(new(run.Persona)))),
		"reference/checks.md":   alwaysProtected,
		"reference/gates.md":    paths("| `", gateOptions(new(evidence.Gate))),
	} {
		text := docsPage(t, page)
		for _, name := range names {
			if !strings.Contains(text, name) {
				t.Errorf("%s lacks %s", page, name)
			}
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

// The manual marks only repository settings as YAML.
func TestEveryExampleParses(t *testing.T) {
	examples := 0
	err := fs.WalkDir(os.DirFS("../../docs"), ".", func(page string, _ fs.DirEntry, err error) error {
		if strings.HasSuffix(page, ".md") {
			for _, example := range yamlExample.FindAllStringSubmatch(docsPage(t, page), -1) {
				examples++
				t.Run(page, func(t *testing.T) { mustParse(t, example[1]) })
			}
		}
		return err
	})
	if err != nil || examples == 0 {
		t.Fatalf("found %d examples: %v", examples, err)
	}
}
