// Package instructions holds what Colony tells agents. Prompts are plain Markdown: Colony appends the context itself,
// so a repository's replacement for one has nothing to get wrong.
package instructions

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"colony.example/colony/internal/text/suggest"
)

// OverrideDir is where a repository keeps prompts of its own.
const OverrideDir = ".github/colony/instructions"

//go:embed *.md
var builtIn embed.FS

// Name is a prompt's file name without ".md".
type Name string

// The prompts that are treated apart. GroundRules comes before each of the others.
const (
	GroundRules Name = "ground-rules"
	Learn       Name = "learn"
	Guidance    Name = "guidance"
	Onboard     Name = "onboard"
)

func (n Name) file() string { return string(n) + ".md" }

// Prompt returns the repository's own version of a prompt if it has one, or else Colony's.
func Prompt(repo fs.FS, name Name) (string, error) {
	text, err := ReadText(repo, path.Join(OverrideDir, name.file()))
	if errors.Is(err, fs.ErrNotExist) {
		return ReadText(builtIn, name.file())
	}
	return text, err
}

// All returns every prompt by name, as a folder has it, or else as Colony does.
func All(folder fs.FS) (map[string]string, error) {
	if err := check(folder, "*"); err != nil {
		return nil, err
	}
	known, err := fs.Glob(builtIn, "*.md")
	all := map[string]string{}
	for _, file := range known {
		text, failed := ReadText(folder, file)
		if errors.Is(failed, fs.ErrNotExist) {
			text, failed = ReadText(builtIn, file)
		}
		all[strings.TrimSuffix(file, ".md")], err = text, errors.Join(err, failed)
	}
	return all, err
}

// ReadText reads a file as editors save it, with or without a byte order mark and carriage returns.
func ReadText(files fs.FS, name string) (string, error) {
	content, err := fs.ReadFile(files, name)
	if err != nil {
		return "", err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return strings.TrimSpace(strings.ReplaceAll(string(content), "\r\n", "\n")), err
}

// CheckOverrides reports a file that looks like a prompt but replaces none, and so would be ignored in silence.
func CheckOverrides(repo fs.FS) error { return check(repo, OverrideDir+"/*") }

func check(repo fs.FS, pattern string) error {
	known, err := fs.Glob(builtIn, "*.md")
	if err != nil {
		return err
	}
	theirs, err := fs.Glob(repo, pattern)
	if err != nil {
		return err
	}
	for _, file := range theirs {
		name := path.Base(file)
		if !slices.Contains(known, name) && !strings.EqualFold(name, "README.md") && !strings.HasPrefix(name, ".") {
			return fmt.Errorf("%s replaces no prompt; the nearest is %s", file, suggest.Nearest(name, known))
		}
	}
	return nil
}
