package settings

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualListsEverySettingAndNoOther(t *testing.T) {
	read := map[string]bool{}
	_, _ = FromEnvironment(func(name string) string { // only what it asks for matters
		if read[strings.ToUpper(name)] = true; strings.HasPrefix(name, "CLAUDE_CODE_USE_") {
			return "1"
		}
		return ""
	})
	maps.DeleteFunc(read, func(name string, _ bool) bool {
		alone, _ := FromEnvironment(func(asked string) string { return map[string]string{name: "file"}[asked] })
		onlyLookedFor := strings.HasSuffix(name, "_FILE") && strings.HasPrefix(name, "COLONY_GITHUB_") &&
			len(alone.SecretFiles) == 0
		return onlyLookedFor || slices.Contains([]string{"HOME", "PATH", "XDG_STATE_HOME"}, name)
	})
	manual, err := os.ReadFile("../../../docs/reference/server.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(string(manual), -1) {
		for _, listed := range regexp.MustCompile("`([A-Z_]+)`( †)?").FindAllStringSubmatch(cell, -1) {
			names := []string{listed[1]}
			if listed[2] != "" {
				names = append(names, listed[1]+"_FILE")
			}
			for _, name := range names {
				if !read[name] {
					t.Errorf("the manual lists %s, which is not read", name)
				}
				delete(read, name)
			}
		}
	}
	if len(read) > 0 {
		t.Errorf("the manual lacks %q", slices.Sorted(maps.Keys(read)))
	}
}
