package instructions_test

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/instructions"
)

func overriding(file, content string) fstest.MapFS {
	return fstest.MapFS{instructions.OverrideDir + "/" + file: {Data: []byte(content)}}
}

func TestPrompt(t *testing.T) {
	builtIn, err := os.ReadFile("plan.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name string
		repo fs.FS
		want string
	}{
		{"is Colony's unless replaced", overriding("fix.md", "Fix."), strings.TrimSpace(string(builtIn))},
		{"is the repository's own", overriding("plan.md", "Plan {{.}}.\n"), "Plan {{.}}."},
		{"loses its BOM and carriage returns", overriding("plan.md", "\uFEFFa\r\nb\r\n"), "a\nb"},
		{"may be UTF-16", overriding("plan.md", "\xff\xfea\x00\xe9\x00"), "aé"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got, err := instructions.Prompt(c.repo, "plan"); got != c.want || err != nil {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

type unreadable struct{}

func (unreadable) Open(string) (fs.File, error) { return nil, fs.ErrPermission }

func TestAnUnreadablePromptIsNotPassedOver(t *testing.T) {
	if _, err := instructions.Prompt(unreadable{}, "plan"); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

func TestCheckOverrides(t *testing.T) {
	for _, file := range []string{"review.md", "ground-rules.md", "README.md", ".gitkeep"} {
		if err := instructions.CheckOverrides(overriding(file, "")); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
	for _, file := range []string{"reviews.md", "Review.md", "review.txt"} {
		want := instructions.OverrideDir + "/" + file + " replaces no prompt; the nearest is review.md"
		if err := instructions.CheckOverrides(overriding(file, "")); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
