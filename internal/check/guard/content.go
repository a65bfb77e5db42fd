package guard

import (
	"bytes"
	"context"
	"fmt"
	"regexp"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/workspace"
)

// departed is what left the base's files, and so is not new where it turns up again.
type departed struct {
	objects, secrets map[string]bool
}

func (g Guards) departed(ctx context.Context, changes []workspace.FileChange) (departed, error) {
	gone := departed{objects: map[string]bool{}, secrets: map[string]bool{}}
	for _, change := range changes {
		if change.New.Mode != workspace.Absent {
			continue
		}
		content, err := g.Mirror.Blob(ctx, change.Old)
		if err != nil {
			return departed{}, err
		}
		gone.objects[change.Old.Object] = true
		for _, match := range g.Secrets.Find(string(content)) {
			gone.secrets[match.Value] = true
		}
	}
	return gone, nil
}

func (g Guards) checkContent(
	ctx context.Context, change workspace.FileChange, gone departed, lfs bool,
) ([]evidence.Violation, error) {
	switch {
	case change.New.Mode == workspace.Submodule && change.Old.Mode == workspace.Submodule:
		return []evidence.Violation{submoduleChanged(change)}, nil
	case change.New.Mode == workspace.Submodule:
		return []evidence.Violation{
			violation(evidence.LinkGuard, change, "is a nested repository, which Colony cannot push"),
		}, nil
	case change.Old.Mode == workspace.Absent && len(g.Secrets.Find(change.Path)) > 0:
		return []evidence.Violation{violation(evidence.SecretGuard, change, "has a secret in its name")}, nil
	case change.New.Mode == workspace.Absent || gone.objects[change.New.Object]:
		return nil, nil
	}
	old, err := g.Mirror.Blob(ctx, change.Old)
	if err != nil {
		return nil, err
	}
	if change.Size-int64(len(old)) > MaxFileSize {
		return []evidence.Violation{
			violation(evidence.SizeGuard, change, fmt.Sprintf("adds more than %d MiB", MaxFileSize>>20)),
		}, nil
	}
	content, err := g.Mirror.Blob(ctx, change.New)
	if err != nil {
		return nil, err
	}
	if lfs && g.Mirror.IsNewLFSObject(content) {
		return []evidence.Violation{
			violation(evidence.LinkGuard, change, "is a new Git LFS object, which Colony cannot upload"),
		}, nil
	}
	if len(old) > 0 && isBinary(content) && !isBinary(old) {
		return []evidence.Violation{
			violation(evidence.ReadableGuard, change, "was text and now has a NUL byte, which hides it from every diff"),
		}, nil
	}
	if len(conflictMarker.FindAllIndex(content, -1)) > len(conflictMarker.FindAllIndex(old, -1)) {
		return []evidence.Violation{violation(evidence.ConflictGuard, change, "has a merge conflict's markers in it")}, nil
	}
	for _, match := range g.Secrets.Find(string(content)) {
		if !gone.secrets[match.Value] && !bytes.Contains(old, []byte(match.Value)) {
			return []evidence.Violation{
				violation(evidence.SecretGuard, change, fmt.Sprintf("has %s on line %d", match.Kind, match.Line)),
			}, nil
		}
	}
	return nil, nil
}

func submoduleChanged(change workspace.FileChange) evidence.Violation {
	return violation(evidence.LinkGuard, change,
		"is a submodule that was moved or edited inside. Colony can push neither, so it must stay at "+change.Old.Object)
}

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)

// isBinary is git's own test.
func isBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }
