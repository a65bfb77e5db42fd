package phase

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
)

// maxGuidance is how much of the repository's guidance goes in one prompt. The rest goes in a file.
const maxGuidance = 64 << 10

var guidanceFiles = []string{"AGENTS.md", "CLAUDE.md"}

// addGuidance adds the default branch's instruction files: the root's, and
// those of the folders concerned. The runners are told to load none by
// themselves, because a change could plant its own.
func (g briefing) addGuidance(b *brief) error {
	var seen []string
	var others strings.Builder
	room, mentioned := maxGuidance, g.mentions()
	names := slices.DeleteFunc(g.trusted.Paths(), func(name string) bool { return !slices.Contains(guidanceFiles, path.Base(name)) })
	slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })

	for _, name := range names {
		text, err := instructions.ReadText(g.trusted, name)
		if errors.Is(err, fs.ErrNotExist) { // a link that leads nowhere
			continue
		} else if err != nil {
			return err
		}
		dir := path.Dir(name)
		if slices.Contains(seen, dir+"\n"+text) { // CLAUDE.md is often a link to AGENTS.md
			continue
		}
		seen = append(seen, dir+"\n"+text)
		if g.concerns(dir, mentioned) && len(text) <= room {
			room -= len(text)
			b.data("The repository's guidance", "From "+name+":\n\n"+text)
		} else {
			others.WriteString("===== " + name + " =====\n" + text + "\n\n")
		}
	}
	if others.Len() > 0 {
		b.files = append(b.files, file{name: "guidance.md", content: []byte(others.String())})
		b.note("More guidance", "`~/guidance.md` has the repository's other instruction files. Read those for the folders that you work in.")
	}
	return nil
}

// mentions is the text in which a folder's name shows that the work will go there.
func (g briefing) mentions() string {
	return g.run.Request.Title + "\n" + g.run.Request.Body + "\n" +
		each(g.run.Tasks(), func(_ int, task run.Task) string { return task.Detail })
}

func (g briefing) concerns(dir, mentioned string) bool {
	return dir == "." || strings.Contains(mentioned, dir+"/") ||
		slices.ContainsFunc(g.touched(), func(name string) bool { return strings.HasPrefix(name, dir+"/") })
}
