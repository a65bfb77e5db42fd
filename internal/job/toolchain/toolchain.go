// Package toolchain gives a repository the versions of its tools that it names. One that the machine lacks is installed
// by mise, in a sandbox that holds no repository, key or token, into a folder that every later sandbox only reads.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

const (
	manager        = "mise"
	installTimeout = 30 * time.Minute
	versionsTried  = 3
)

// Choose notes in the run's policy how each of its tools is had. One that cannot be is no error.
func Choose(ctx context.Context, j *job.Job) error {
	build := &j.Run.Policy.Build
	wanted := build.Tools
	if build.Tools = nil; build.Image != "" { // which brings its own
		return nil
	}
	for _, t := range wanted {
		t, err := choose(ctx, j, t)
		if err != nil {
			return fmt.Errorf("providing %s: %w", t.Name, err)
		}
		build.Tools = append(build.Tools, t)
	}
	return nil
}

func choose(ctx context.Context, j *job.Job, t evidence.Tool) (_ evidence.Tool, err error) {
	known := language.ToolNamed(t.Name)
	if _, missing := j.Sandbox.LookPath(known.AllPrograms()[0]); missing == nil && t.Versions == nil {
		return t, nil
	} else if missing == nil {
		var said string
		said, err = askVersion(ctx, j, known, sandbox.Spec{})
		t.Found = cmp.Or(versionIn(said), "one of unknown version")
	}
	if err != nil || language.Satisfies(t.Found, t.Versions) {
		return t, err
	}
	if _, missing := j.Sandbox.LookPath(manager); missing != nil {
		t.Problem = manager + ", which would install it, is not on Colony's PATH"
		return t, nil // the run goes on with what there is
	}
	defer j.Doing(ctx, "Installing "+t.Name)()
	if t, err = installOne(ctx, j, t, t.Versions); err != nil || t.Found != "" || t.Versions == nil {
		return t, err
	}
	other, err := installOne(ctx, j, t, nil) // any version is better than none
	other.Problem = t.Problem
	return other, err
}

// installOne tries each source of each of some versions, until one gives it.
func installOne(ctx context.Context, j *job.Job, t evidence.Tool, versions []string) (evidence.Tool, error) {
	known := language.ToolNamed(t.Name)
	specs := known.Specs(collect.First(versions, versionsTried))
	// What an earlier run has had to settle for spares this one the same failures.
	slices.SortStableFunc(specs, func(a, b string) int { return cmp.Compare(absent(j, a), absent(j, b)) })
	var problem string // the first, which is about the best source
	for _, spec := range specs {
		in, err := install(ctx, j, spec)
		if failure, ok := errors.AsType[installError](err); ok {
			j.Logf("%v\n\n", failure)
			problem = cmp.Or(problem, failure.Error())
			continue
		} else if err != nil {
			return t, err
		}
		var box sandbox.Spec
		in.addTo(&box)
		switch said, err := askVersion(ctx, j, known, box); {
		case err != nil:
			return t, err
		case said == "":
			problem = cmp.Or(problem, spec+" does not start")
		case language.Satisfies(in.Version, versions):
			t.Found, t.Installed, t.Problem = in.Version, spec, ""
			return t, nil
		default:
			problem = cmp.Or(problem, spec+" gave "+in.Version)
		}
	}
	t.Problem = problem
	return t, nil
}

// AddTo shows a box the tools that the run has been given, and installs those that this machine has yet to.
func AddTo(ctx context.Context, j *job.Job, spec *sandbox.Spec) error {
	for _, t := range j.Run.Policy.Build.Tools {
		if t.Installed == "" {
			continue
		}
		in, err := read(j, t.Installed)
		if err != nil {
			in, err = install(ctx, j, t.Installed)
		}
		if err != nil {
			return err
		}
		in.addTo(spec)
		source := t.Installed[:strings.LastIndex(t.Installed, "@")]
		spec.ToolEnv = append(spec.ToolEnv, language.ToolNamed(t.Name).Variables[source]...)
	}
	return nil
}

var (
	number = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)
	// ownNumber passes over the one in "built with go1.26".
	ownNumber = regexp.MustCompile(`(^|[\s"v]|version go)` + number.String())
)

func versionIn(output string) string { return number.FindString(ownNumber.FindString(output)) }

// askVersion is empty if the program does not start.
func askVersion(ctx context.Context, j *job.Job, tool language.Tool, box sandbox.Spec) (string, error) {
	script := `said=$("$0" ` + cmp.Or(tool.Flag, "--version") + ` 2>&1) && echo "$said"`
	out, _, err := inBox(ctx, j, box, tool.AllPrograms()[0], script)
	return out, err
}

// inBox runs a script in an empty folder, with the tools that have been chosen before: pnpm needs its Node.
// Only an installer gets a network.
func inBox(
	ctx context.Context, j *job.Job, box sandbox.Spec, argument, script string,
) (stdout, stderr string, err error) {
	if box.Home, err = j.Folder("toolchain"); err != nil {
		return "", "", err
	}
	box.Checkout = box.Home
	for _, t := range j.Run.Policy.Build.Tools {
		if in, err := read(j, t.Installed); err == nil {
			in.addTo(&box)
		}
	}
	if box.Output != "" {
		session := j.Gateway.Open(gateway.Access{AnyPublicHost: true})
		defer session.Close()
		box.Gateway = session
	}
	opened, err := j.Sandbox.Open(ctx, box)
	if err != nil {
		return "", "", err
	}
	defer opened.Close()
	limited, cancel := context.WithTimeout(ctx, installTimeout)
	defer cancel()
	var out, complaint strings.Builder
	_, err = opened.Run(limited,
		sandbox.Command{Args: []string{"sh", "-c", script, argument}, Stdout: &out, Stderr: &complaint})
	if ctx.Err() == nil && (limited.Err() != nil || errors.As(err, new(*sandbox.LimitError))) {
		return "", err.Error(), nil
	}
	return out.String(), complaint.String(), err
}
