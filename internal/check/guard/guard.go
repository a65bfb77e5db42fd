// Package guard checks what would be pushed. It looks at trees alone, so
// nothing that an agent says or runs can sway it.
package guard

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/workspace"
)

// MaxFileSize is the most that a new file may hold, and that a file may grow by.
const MaxFileSize = 5 << 20

// maxShown is how much of the changes to protected files a comment can show.
const maxShown = 32 << 10

// Guards checks commits against one base.
type Guards struct {
	Mirror    *workspace.Mirror
	Secrets   secret.Scanner
	Protected []string // globs
	Base      vcs.Commit

	Excludes  func(path string) bool // a spec's exclusions; may be nil
	Amendable bool                   // a person may waive them
}

// Check lists what is wrong with the difference between the base and a commit.
func (g Guards) Check(ctx context.Context, commit vcs.Commit) ([]evidence.Violation, error) {
	changes, err := g.Mirror.Changes(ctx, g.Base, commit)
	if err != nil {
		return nil, err
	}
	before, err := g.Mirror.Tree(ctx, g.Base)
	if err != nil {
		return nil, err
	}
	after, err := g.Mirror.Tree(ctx, commit)
	if err != nil {
		return nil, err
	}
	gone, err := g.departed(ctx, changes)
	if err != nil {
		return nil, err
	}

	violations := escapingLinks(before, after, changes)
	room, lfs := maxShown, after.UsesLFS()
	was, is := protect(g.Protected, before), protect(g.Protected, after)
	for _, change := range changes {
		broken, detail, err := g.checkContent(ctx, change, gone, lfs)
		if err != nil {
			return nil, err
		}
		if broken != "" {
			violations = append(violations, violation(broken, change, detail))
		}
		inside := func(c workspace.FileChange) bool { return strings.HasPrefix(c.Path, change.Path+"/") }
		if change.Old.Mode == workspace.Submodule && slices.ContainsFunc(changes, inside) {
			violations = append(violations, violation(evidence.LinkGuard, change, submoduleChanged+change.Old.Object))
		}
		var why string
		switch excluded := g.Excludes != nil && g.Excludes(change.Path); {
		case excluded && !g.Amendable:
			violations = append(violations,
				evidence.Violation{Guard: evidence.ExclusionGuard, Path: change.Path, Detail: isExcluded + ", and must not change"})
			continue
		case was.covers(change.Path) || is.covers(change.Path):
			why = "is protected"
		case excluded:
			why = isExcluded
		default:
			continue
		}
		patch, err := g.Mirror.Patch(ctx, g.Base.Tree, commit.Tree, change.Path)
		if err != nil {
			return nil, err
		}
		violations = append(violations, g.hold(change, why, patch, &room))
	}
	return violations, nil
}

const isExcluded = "is one of the spec's exclusions"

// hold leaves a protected change to a person, but only if they can be shown all of it.
func (g Guards) hold(change workspace.FileChange, why string, patch workspace.Patch, room *int) evidence.Violation {
	text := strings.NewReplacer("\r\n", "\n", "\uFEFF", "").Replace(patch.Text)
	switch *room -= len(text); {
	case patch.Binary() || !utf8.ValidString(text) || markup.VisibleCharacters(text) != text:
		return violation(evidence.ReadableGuard, change, why+", and the change to it is not plain, visible text")
	case *room < 0:
		return violation(evidence.ReadableGuard, change,
			why+", and there is more change to protected files than a person can be shown")
	}
	held := violation(evidence.ProtectedGuard, change, why)
	held.Patch = g.Secrets.Redact(text)
	return held
}

func violation(guard evidence.Guard, change workspace.FileChange, detail string) evidence.Violation {
	return evidence.Violation{
		Guard: guard, Path: strings.ToValidUTF8(change.Path, "\uFFFD"), Detail: detail,
		Content: string(change.New.Mode) + " " + change.New.Object,
	}
}

// escapingLinks looks at every link, because changing one can send another outside.
func escapingLinks(before, after *workspace.Tree, changes []workspace.FileChange) []evidence.Violation {
	var violations []evidence.Violation
	for _, link := range after.Links() {
		_, inside := after.Resolve(link)
		_, wasInside := before.Resolve(link)
		changed := slices.ContainsFunc(changes, func(c workspace.FileChange) bool { return c.Path == link })
		if !inside && (wasInside || changed) {
			violations = append(violations, evidence.Violation{
				Guard: evidence.LinkGuard, Path: link, Detail: "is a symbolic link that leads out of the repository",
			})
		}
	}
	return violations
}
