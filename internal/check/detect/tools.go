package detect

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/check/workflow"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// toolsOf lists the toolchains that a build needs. The settings' versions come first, then the workflows', and then
// those in the files that version managers read.
func toolsOf(r project.Dir, jobs []workflow.Job, b evidence.Build) (tools []evidence.Tool) {
	commands := b.Setup + " " + b.Format + " " + strings.Join(collect.Texts(b.Gates, evidence.Gate.Invocation), " ")
	programs := collect.SetOf(notInAName.ReplaceAllString(commands, " "))
	for _, known := range language.Tools() {
		if i := slices.IndexFunc(b.Tools, func(t evidence.Tool) bool { return t.Name == known.Name }); i >= 0 {
			tools = append(tools, b.Tools[i])
			continue
		}
		t, needed := fromWorkflows(r, jobs, known)
		needed = needed || !known.OnlyIfNamed &&
			slices.ContainsFunc(known.AllPrograms(), func(program string) bool { return programs[program] })
		files := append(collect.Texts(known.Files, func(f language.VersionFile) string { return f.Name }), managersFiles...)
		for _, file := range r.Existing(files...) {
			// A package manager refuses any version but the one that its project pins.
			if versions := versionsIn(r, file, known); versions != nil && (t.Versions == nil || known.Pinned) {
				t.Versions, t.From = versions, file
				needed = needed || slices.Contains(managersFiles, file)
			}
		}
		if needed {
			tools = append(tools, t)
		}
	}
	return tools
}

var (
	notInAName    = regexp.MustCompile(`[^\w./:@=-]+`)
	managersFiles = []string{"mise.toml", ".mise.toml", ".config/mise.toml", ".tool-versions"}
)

func fromWorkflows(r project.Dir, jobs []workflow.Job, known language.Tool) (_ evidence.Tool, needed bool) {
	for _, job := range jobs {
		for _, t := range job.Tools {
			if t.Name != known.Name {
				continue
			} else if versions := versionsIn(r, t.File, known); versions != nil {
				return evidence.Tool{Name: t.Name, Versions: versions, From: t.File}, true
			}
			return evidence.Tool{Name: t.Name, Versions: usable(t.Versions), From: job.Name}, true
		}
	}
	return evidence.Tool{Name: known.Name}, false
}

var firstWord = regexp.MustCompile(`(?m)^(?:[a-z]+-)?(v?\d\S*)`)

// versionsIn is nil unless a file names some for the tool.
func versionsIn(r project.Dir, file string, tool language.Tool) []string {
	text, names := r.Read(file), append([]string{tool.Name}, tool.Aliases...)
	var versions []string
	switch base := path.Base(file); {
	case base == ".tool-versions":
		for line := range strings.Lines(text) {
			if words := strings.Fields(strings.Split(line, "#")[0]); len(words) > 1 && slices.Contains(names, words[0]) {
				versions = words[1:]
			}
		}
	case strings.HasSuffix(base, "mise.toml"):
		var settings struct{ Tools map[string]any } // a version, a list of them, or a table that has one
		_ = toml.Unmarshal([]byte(text), &settings) // if the file is broken, it names none
		for _, name := range names {
			versions = append(versions, dotted.FindAllString(fmt.Sprint(settings.Tools[name]), 1)...)
		}
	default:
		pattern := firstWord
		if i := slices.IndexFunc(tool.Files, func(f language.VersionFile) bool { return f.Name == base }); i >= 0 {
			pattern = cmp.Or(tool.Files[i].Version, pattern)
		}
		if match := pattern.FindStringSubmatch(text); match != nil {
			versions = match[1:]
		}
	}
	return usable(versions)
}

var (
	dotted    = regexp.MustCompile(`\d+(\.\d+)*`)
	vendor    = regexp.MustCompile(`^[a-z]+[-@]|^v|\+.*`) // as in temurin-21.0.2+13
	unbounded = regexp.MustCompile(`^(latest|stable|oldstable|current|node|lts.*|ruby|\*|x|[v^]?1\.x)$`)
)

// usable keeps the versions that can be compared, the newest first. Where "latest" is among them, so is any newer one.
func usable(written []string) (versions []string) {
	for _, version := range written {
		version = vendor.ReplaceAllString(strings.TrimSpace(version), "")
		if language.ValidVersion(version) && !unbounded.MatchString(version) && !slices.Contains(versions, version) {
			versions = append(versions, version)
		}
	}
	number := func(version string) *semver.Version {
		v, _ := semver.NewVersion(dotted.FindString(version))
		return cmp.Or(v, &semver.Version{})
	}
	slices.SortStableFunc(versions, func(a, b string) int { return number(b).Compare(number(a)) })
	if versions != nil && slices.ContainsFunc(written, unbounded.MatchString) {
		return slices.Insert(versions, 0, ">="+dotted.FindString(versions[0]))
	}
	return versions
}
