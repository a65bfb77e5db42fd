package job

import (
	"context"
	"io/fs"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/workspace"
)

// shortPatch is the size up to which a patch is as quickly read as summed up.
const shortPatch = 2 << 10

var generatedHeader = regexp.MustCompile(`\A(.*\n){0,9}.*(Code generated .* DO NOT EDIT|@generated\b)`)

// SortOut tells the files of a patch that someone wrote from the long ones that a tool did.
// What the change itself says of a file counts for nothing, or it could hide code from its reviewers.
func (j *Job) SortOut(
	ctx context.Context, patch workspace.Patch,
) (written, generated []workspace.FilePatch, err error) {
	for _, f := range patch.Files {
		byTool := false
		if len(f.Text) > shortPatch && err == nil {
			byTool, err = j.isGenerated(ctx, f.Path)
		}
		if byTool {
			generated = append(generated, f)
		} else {
			written = append(written, f)
		}
	}
	return written, generated, err
}

func (j *Job) isGenerated(ctx context.Context, name string) (bool, error) {
	if language.IsLockFile(name) {
		return true, nil
	}
	trusted, err := j.Mirror.Tree(ctx, j.Run.Work.Trusted)
	if err != nil {
		return false, err
	}
	attributes, _ := fs.ReadFile(trusted, ".gitattributes") // the mirror notes a failure other than absence
	if marked, said := markedGenerated(string(attributes), name); said {
		return marked, nil
	}
	content, _ := fs.ReadFile(trusted, name)
	return generatedHeader.Match(content[:min(len(content), 2<<10)]), nil
}

// markedGenerated reads the attribute by which GitHub folds a file's diff. The last line that matches decides.
func markedGenerated(attributes, name string) (marked, said bool) {
	for line := range strings.Lines(strings.TrimPrefix(attributes, "\uFEFF")) {
		fields := strings.Fields(line)
		if len(fields) < 2 || strings.HasPrefix(fields[0], "#") {
			continue
		}
		glob := strings.TrimPrefix(fields[0], "/")
		if !strings.Contains(fields[0], "/") {
			glob = "**/" + glob
		}
		for _, field := range fields[1:] {
			if strings.Contains(field, "linguist-generated") && doublestar.MatchUnvalidated(glob, name) {
				marked, said = strings.TrimSuffix(field, "=true") == "linguist-generated", true
			}
		}
	}
	return marked, said
}
