package sandbox

import (
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
)

// programFolders are the names under which an installation keeps its programs.
var programFolders = []string{"bin", "sbin", "shims", "condabin", "libexec"}

var (
	layouts = language.Gather(func(l *language.Language) []language.Layout { return l.Layouts }, []language.Layout{
		{Marker: ".", Parts: []string{"bin", "sbin", "lib", "lib64", "libexec", "include", "share"}},
		{Marker: "shims", Parts: []string{"."}},                                             // pyenv, rbenv, asdf
		{Marker: "Cellar", Parts: []string{"Cellar", "opt", "etc/ld.so.*", "etc/openssl*"}}, // Homebrew
	}...)
	toolHomes = language.Gather(func(l *language.Language) []language.Home { return l.Homes }, []language.Home{
		{Program: "rbenv", Variable: "RBENV_ROOT", Default: ".rbenv"},
		{Program: "asdf", Variable: "ASDF_DATA_DIR", Default: ".asdf"},
		{Program: "dotnet", Variable: "DOTNET_ROOT"},
	}...)
)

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
	for _, layout := range layouts {
		if glob(prefix, layout.Marker) != nil {
			for _, part := range layout.Parts {
				parts = append(parts, glob(prefix, part)...)
			}
		}
	}
	return parts
}
