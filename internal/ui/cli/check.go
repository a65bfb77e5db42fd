package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/text/words"
)

// problem is something that `colony check` has found.
type problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Error   bool   `json:"error"` // or else a warning
	Message string `json:"message"`
}

func checkCommand() *cobra.Command {
	var t terminal
	cmd := newCommand("check [FOLDER | FILE]...", func(ctx context.Context, args []string) error {
		checkout, err := local.Find(ctx, ".")
		if err != nil {
			return err
		}
		if usual := specsFolder(checkout); len(args) == 0 && exists(usual) {
			args = []string{usual}
		}
		found, err := checkSettings(ctx, checkout)
		specs := 0
		for _, name := range args {
			more, count, failure := checkSpecs(checkout, name)
			found, specs, err = append(found, more...), specs+count, errors.Join(err, failure)
		}
		if err == nil {
			err = listProblems(&t, found, specs)
		}
		return err
	})
	t.addJSONFlag(cmd)
	return cmd
}

func checkSettings(ctx context.Context, checkout local.Checkout) (found []problem, err error) {
	_, err = checkout.Policy()
	if wrong, ok := errors.AsType[*config.Error](err); ok {
		for _, p := range wrong.Problems {
			found = append(found, problem{p.File, p.Line, true, p.Message})
		}
	} else if err != nil {
		return nil, err
	}
	files, err := checkout.Files(ctx)
	if wrong := instructions.CheckOverrides(files); wrong != nil {
		found = append(found, problem{File: ".github/colony/instructions", Error: true, Message: wrong.Error()})
	}
	return found, err
}

// checkSpecs reads a single spec among its neighbours, since it may depend on them.
func checkSpecs(checkout local.Checkout, name string) (found []problem, count int, err error) {
	folder, only := name, ""
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		folder, only = filepath.Dir(name), filepath.Base(name)
	}
	specs, err := checkout.ReadSpecs(folder)
	for _, s := range specs {
		if only != "" && s.Name != only {
			continue
		}
		count++
		file := filepath.Join(folder, s.Name)
		for _, p := range s.Problems {
			found = append(found, problem{File: file, Error: p.Error, Message: p.Item + ": " + p.Message})
		}
		if len(s.Criteria)+len(s.Problems) == 0 {
			found = append(found, problem{File: file, Message: "It has no acceptance criteria, so the planner will write them."})
		}
	}
	if err == nil && only != "" && count == 0 {
		err = fmt.Errorf("%s is not a spec: a spec is a Markdown file, and not a README or a template", name)
	}
	return found, count, err
}

func listProblems(t *terminal, found []problem, specs int) error {
	errs := 0
	for _, m := range found {
		place, kind := m.File, "warning"
		if m.Line > 0 {
			place += fmt.Sprint(":", m.Line)
		}
		if m.Error {
			errs, kind = errs+1, "error"
		}
		t.say("%s: %s: %s", place, kind, m.Message)
	}
	t.print("Checked the settings and %s: %s, %s.", words.Count(specs, "spec"), words.Count(errs, "error"),
		words.Count(len(found)-errs, "warning"))
	if err := t.result(append([]problem{}, found...)); err != nil || errs == 0 {
		return err
	}
	return errSaid
}
