package internal

import (
	"go/build"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "colony.example/colony/"

// folders runs from the top down. A package may import only from its own folder and those below it.
// The command line starts the server, which serves the other interfaces, so it stands apart from them.
var folders = []string{
	"cmd", "dev", "ui/cli", "local", "server", "ui", "engine", "job", "github", "check", "config", "model",
	"workspace", "sandbox",
	"language", "run", "instructions", "text", "panics",
	"dev/sim", "dev/testenv", // a simulator must not share Colony's mistakes
}

// fenced lists the imports that only some packages may have.
var fenced = map[string][]string{
	"github.com/google/go-github":             {"github"},
	"github.com/palantir/go-githubapp":        {"github"},
	"github.com/bradleyfalzon/ghinstallation": {"github"},
	"modernc.org/sqlite":                      {"engine/store/sqldb"},
	"github.com/riverqueue/river":             {"engine/store/queue", "engine/store/sqldb"},
	module + "internal/dev":                   {"ui/cli/demo"},
}

func short(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, module), "internal/")
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

// rank is the place of the innermost folder that holds a package, or -1.
func rank(name string) int {
	found := -1
	for i, folder := range folders {
		if within(name, folder) && (found < 0 || within(folder, folders[found])) {
			found = i
		}
	}
	return found
}

func TestImportsPointDown(t *testing.T) {
	// It reads the files itself, so that go test knows when to run it again.
	check := func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		pkg, _ := build.ImportDir(dir, 0) // a folder may have no Go in it
		name := short(path.Join(module, "internal", dir))
		if len(pkg.GoFiles) > 0 && rank(name) < 0 {
			t.Errorf("%s is in none of the folders", name)
		}
		for _, imported := range pkg.Imports {
			if problem := forbidden(name, imported); problem != "" {
				t.Errorf("%s imports %s, %s", name, short(imported), problem)
			}
		}
		return nil
	}
	for _, root := range []string{"../cmd", "../instructions", "."} {
		if err := filepath.WalkDir(root, check); err != nil {
			t.Fatal(err)
		}
	}
}

// forbidden says why a package may not have an import, if it may not.
func forbidden(name, imported string) string {
	ours := strings.HasPrefix(imported, module)
	for prefix, allowed := range fenced {
		if strings.HasPrefix(imported, prefix) && !slices.Contains(allowed, name) && !within(name, "dev") {
			return "which is only for " + strings.Join(allowed, ", ")
		}
	}
	switch {
	case ours && rank(short(imported)) < rank(name):
		return "which is above it"
	case within(name, "run") && slices.Contains([]string{"context", "io", "os", "net", "database/sql"}, imported):
		return "and must do no I/O"
	case name == "sandbox/supervisor" && (ours || strings.HasPrefix(imported, "net") || imported == "regexp"):
		return "and would wait for the rest of Colony's inits before every command"
	}
	return ""
}
