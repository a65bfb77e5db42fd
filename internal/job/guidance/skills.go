package guidance

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/text/markup"
)

// A Skill is a folder of instructions, scripts and samples, which an agent opens when its description fits.
type Skill struct {
	Name, Description string
	Files             []File
}

// A File has a path within its skill.
type File struct {
	Path    string
	Content []byte
}

// Each call gets a copy of every skill, so past these limits a skill has only its SKILL.md.
const maxSkillBytes, maxSkillFiles = 16 << 20, 2000

func (r reader) skills() (skills []Skill, _ error) {
	names := slices.Concat(r.under(".agents/skills", 0), r.under(".claude/skills", 0))
	size, count := 0, 0
	for _, name := range names {
		dir := path.Dir(name)
		taken := slices.ContainsFunc(skills, func(s Skill) bool { return s.Name == path.Base(dir) })
		if path.Base(name) != "SKILL.md" || taken {
			continue
		}
		text, err := instructions.ReadText(r, name)
		if err != nil {
			return nil, err
		}
		h, body := split(text)
		if strings.EqualFold(h.OnlyByName, "true") { // such as one that deploys
			continue
		}
		opening, _, _ := strings.Cut(body, "\n\n")
		skill := Skill{path.Base(dir), markup.OneLine(cmp.Or(h.Description, opening)), []File{{"SKILL.md", []byte(text)}}}
		for _, other := range names {
			if rest, within := strings.CutPrefix(other, dir+"/"); within && other != name && count < maxSkillFiles {
				content, err := fs.ReadFile(r, other)
				if count++; err == nil && size+len(content) <= maxSkillBytes { // a submodule cannot be read
					size, skill.Files = size+len(content), append(skill.Files, File{rest, content})
				}
			}
		}
		skills = append(skills, skill)
	}
	return skills, nil
}
