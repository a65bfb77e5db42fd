package report

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

var reference = regexp.MustCompile(`([\w-]+/[\w.-]+)#\d+`)

// conceal takes the repositories that are out of scope from the reasons that say what a run waits for.
// It goes by their text, since that is all that is stored of a past one.
func (r Reader) conceal(ctx context.Context, reasons ...*string) error {
	reasons = slices.DeleteFunc(reasons, func(reason *string) bool {
		return !strings.Contains(*reason, " waits for ") || !reference.MatchString(*reason)
	})
	if len(reasons) == 0 || r.Scope.IsEverything() {
		return nil
	}
	visible, err := r.Store.Repositories(ctx, r.Scope)
	for _, reason := range reasons {
		*reason = reference.ReplaceAllStringFunc(*reason, func(ref string) string {
			name, _, _ := strings.Cut(ref, "#")
			if slices.ContainsFunc(visible, func(repo store.Repository) bool { return repo.String() == name }) {
				return ref
			}
			return run.UnnamedIssue
		})
	}
	return err
}
