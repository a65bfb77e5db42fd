package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gosimple/slug"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// MaxTask is the most that a spec, a plan or a prompt may hold, as an issue's body does.
const MaxTask = 64 << 10

var (
	notASpec = regexp.MustCompile(`(?i)^(readme|index|template)\.|^[._]`)
	markDone = regexp.MustCompile(`(?im)^ {0,3}(?:[^\w\s"'][^\w"']*)?status[^\w"']*(done|complete|completed)[^\w"',]*$`)
	fenced   = regexp.MustCompile("(?ms)^\\s*(```|~~~).*?^\\s*(```|~~~)")
	numbered = regexp.MustCompile(`^(?:spec-)?0*(\d+)(?:-|$)`)
)

// Spec is one file of a folder of them.
type Spec struct {
	spec.Spec
	Name   string // its path in the folder
	Title  string
	Text   string
	Marked bool // it says itself that it is done
}

// FirstError is the first of the linter's errors, if there is any.
func (s Spec) FirstError() string {
	for _, p := range s.Problems {
		if p.Error {
			return p.Item + ": " + p.Message
		}
	}
	return ""
}

// ReadTask reads a file that describes work, however an editor saved it.
func ReadTask(file string) (string, error) {
	info, err := os.Stat(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no file %s", file)
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > MaxTask:
		return "", fmt.Errorf("%s is not a file of at most %d KiB", file, MaxTask>>10)
	}
	text, err := instructions.ReadText(os.DirFS(filepath.Dir(file)), filepath.Base(file))
	if text = strings.ReplaceAll(text, "\r\n", "\n"); err == nil && TitleOf(text) == "" {
		err = fmt.Errorf("%s is empty", file)
	}
	return text, err
}

// ReadSpecs reads and lints the Markdown files in a folder, and orders them by priority and then by name.
// A spec is as urgent as the most urgent that depends on it.
func (c Checkout) ReadSpecs(dir string) (specs []Spec, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." && notASpec.MatchString(entry.Name()) {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() && strings.EqualFold(path.Ext(name), ".md") && !notASpec.MatchString(entry.Name()) {
			s := Spec{Name: name}
			if s.Text, err = ReadTask(filepath.Join(dir, name)); err != nil {
				s.Problems = []spec.Problem{{Error: true, Item: "The file", Message: err.Error()}}
			}
			s.Title, s.Marked = TitleOf(s.Text), markDone.MatchString(fenced.ReplaceAllString(s.Text, ""))
			specs, err = append(specs, s), nil
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, fmt.Errorf("there is no folder %s: `colony spec` writes a first spec", dir)
	}
	for i, s := range specs {
		if s.Problems == nil {
			specs[i].Spec = spec.ParseFile(markup.Visible(s.Text), c.HasProgram,
				func(words string) string { return find(specs, words) })
		}
	}
	inherit(specs)
	slices.SortStableFunc(specs, func(a, b Spec) int { return cmp.Or(a.Priority-b.Priority, a.number()-b.number()) })
	return specs, err
}

// HasProgram looks on PATH or, for a path, in the working tree.
func (c Checkout) HasProgram(program string) bool {
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		_, err := os.Stat(filepath.Join(c.Dir, program))
		return err == nil
	}
	_, err := exec.LookPath(program)
	return err == nil
}

func stem(name string) string {
	return slug.Make(strings.TrimSuffix(strings.ToLower(path.Base(strings.Trim(name, " `*.\"'"))), ".md"))
}

func (s Spec) number() int {
	n := 0
	if match := numbered.FindStringSubmatch(stem(s.Name)); match != nil {
		n, _ = strconv.Atoi(match[1])
	}
	return n
}

// find takes a spec's path, its file's name, its title or its number, if that fits only one.
func find(specs []Spec, words string) string {
	wanted := stem(words)
	number := numbered.FindStringSubmatch(wanted)
	for _, fits := range []func(Spec) bool{
		func(s Spec) bool { return strings.HasSuffix("/"+strings.Trim(words, " `"), "/"+s.Name) },
		func(s Spec) bool { return stem(s.Name) == wanted },
		func(s Spec) bool {
			return slug.Make(s.Title) == slug.Make(words) || numbered.ReplaceAllString(stem(s.Name), "") == wanted
		},
		func(s Spec) bool {
			return number != nil && number[0] == wanted && strconv.Itoa(s.number()) == number[1]
		},
	} {
		if found := collect.Filter(specs, fits); len(found) == 1 && wanted != "" {
			return found[0].Name
		}
	}
	return ""
}

// inherit passes priorities down to what is depended on, and finds cycles on the way.
func inherit(specs []Spec) {
	for i := range specs {
		from, reached := &specs[i], slices.Clone(specs[i].After)
		for at := 0; at < len(reached); at++ {
			needed := &specs[slices.IndexFunc(specs, func(s Spec) bool { return s.Name == reached[at] })]
			needed.Priority = min(needed.Priority, from.Priority)
			for _, name := range needed.After {
				if !slices.Contains(reached, name) {
					reached = append(reached, name)
				}
			}
		}
		if slices.Contains(reached, from.Name) {
			from.Problems = append(from.Problems, spec.Problem{
				Error: true, Item: "Depends On", Message: "It depends on itself, by way of " + strings.Join(from.After, ", ") + ".",
			})
		}
	}
}

// specTrailer is how a commit says which spec it has carried out.
const specTrailer = "Colony-Spec: "

// specsDone returns the commit of each spec in some commits' history, by the spec's path.
func (c Checkout) specsDone(ctx context.Context, tips ...string) (map[string]string, error) {
	out, err := c.git(ctx, slices.Concat([]string{"log", "-z", "--format=%H%n%B", "--grep=^" + specTrailer}, tips,
		[]string{"--"})...)
	done := map[string]string{}
	for commit := range strings.SplitSeq(out, "\x00") {
		sha, message, _ := strings.Cut(commit, "\n")
		for line := range strings.Lines(message) {
			if name, ok := strings.CutPrefix(line, specTrailer); ok {
				done[strings.TrimSpace(name)] = sha
			}
		}
	}
	return done, err
}
