package toolchain

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// An installation is one version of one tool.
type installation struct {
	Dir, Version string
	Path, Env    []string
}

func (in installation) addTo(spec *sandbox.Spec) {
	spec.Expose, spec.Path = append(spec.Expose, in.Dir), append(spec.Path, in.Path...)
	spec.ToolEnv = append(spec.ToolEnv, in.Env...)
}

var notInAName = regexp.MustCompile(`[^\w.]+`)

// folderOf is a spec's own, so that no installer can write where another tool is.
func folderOf(j *job.Job, spec string) string {
	return filepath.Join(j.Folders.Toolchains,
		fmt.Sprintf("%s-%.4x", notInAName.ReplaceAllString(spec, "-"), sha256.Sum256([]byte(spec))))
}

func read(j *job.Job, spec string) (in installation, err error) {
	text, err := os.ReadFile(folderOf(j, spec) + ".json")
	if err == nil {
		err = json.Unmarshal(text, &in)
	}
	if err == nil {
		_, err = os.Stat(in.Dir)
	}
	return in, err
}

func absent(j *job.Job, spec string) int {
	if _, err := read(j, spec); err != nil {
		return 1
	}
	return 0
}

// An installError is the version manager's own failure.
type installError struct{ spec, output string }

func (e installError) Error() string {
	return manager + " could not install " + e.spec + ": " + e.output
}

// install does so once. Runs on a checkout share the folder from several processes.
func install(ctx context.Context, j *job.Job, spec string) (in installation, err error) {
	dir := folderOf(j, spec)
	if err := os.MkdirAll(j.Folders.Toolchains, 0o700); err != nil {
		return in, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return in, err
	}
	defer lock.Close()
	if in, err = read(j, spec); err == nil {
		return in, nil
	}
	if err := errors.Join(sandbox.RemoveAll(dir), os.Mkdir(dir, 0o755)); err != nil {
		return in, err
	}
	box := sandbox.Spec{Output: dir, Env: slices.Concat(managersSettings(dir), j.ToolchainEnv)}
	out, complaint, err := inBox(ctx, j, box, spec,
		`mise install "$0" >&2 && realpath "$(mise where "$0")" && mise env --json "$0"`)
	home, out, _ := strings.Cut(out, "\n")
	var variables map[string]string
	if err == nil && json.Unmarshal([]byte(out), &variables) != nil {
		err = installError{spec, reason(j.Redact(complaint))}
	}
	if err != nil {
		return in, errors.Join(err, sandbox.RemoveAll(dir))
	}
	in = installation{Dir: dir, Version: number.FindString(filepath.Base(home))}
	isOwn := func(path string) bool { return strings.HasPrefix(path, dir+"/") }
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if value := variables[name]; name == "PATH" {
			in.Path = collect.Filter(filepath.SplitList(value), isOwn)
		} else {
			in.Env = append(in.Env, name+"="+value)
		}
	}
	text, err := json.Marshal(in)
	return in, errors.Join(err, os.WriteFile(dir+".json", text, 0o600))
}

func managersSettings(dir string) []string {
	return []string{
		"MISE_DATA_DIR=" + dir, "MISE_RUSTUP_HOME=" + dir + "/rustup", "MISE_CARGO_HOME=" + dir + "/cargo",
		"MISE_EXPERIMENTAL=1", "MISE_YES=1", "MISE_QUIET=1", "MISE_GO_SET_GOBIN=0",
		"MISE_NPM_PACKAGE_MANAGER=npm", // its own installer refuses a registry's mirror that gives no dates
	}
}

var preamble = regexp.MustCompile(`^mise ERROR (Failed to install \S+: )?`)

// reason is the line of the manager's output that says most.
func reason(output string) string {
	lines := collect.Texts(strings.Split(strings.TrimSpace(output), "\n"), testrun.Plain)
	line := lines[max(slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "ERROR") }), 0)]
	return markup.Cut(preamble.ReplaceAllString(markup.OneLine(line), ""), 120)
}
