package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
)

// programFolders are the names under which an installation keeps its programs.
var programFolders = []string{"bin", "sbin", "shims", "condabin", "libexec"}

// installation lists what the programs in a folder need beside it.
func installation(dir, home string) []string {
	// A package's dependencies are anywhere in the outermost node_modules.
	if project, _, ok := strings.Cut(dir+"/", "/node_modules/"); ok {
		return []string{project + "/node_modules"}
	}
	prefix := filepath.Dir(dir)
	if prefix == home || !slices.Contains(programFolders, filepath.Base(dir)) {
		return nil
	}
	var parts []string
	for _, layout := range language.Gather(func(l *language.Language) []language.Layout { return l.Layouts }) {
		if glob(prefix, layout.Marker) != nil {
			for _, part := range layout.Parts {
				parts = append(parts, glob(prefix, part)...)
			}
		}
	}
	return parts
}
