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

// checkContent returns the first guard that a file breaks, if any.
func (g Guards) checkContent(
	ctx context.Context, change workspace.FileChange, gone departed, lfs bool,
) (broken evidence.Guard, detail string, err error) {
	switch {
	case change.New.Mode == workspace.Submodule && change.Old.Mode == workspace.Submodule:
		return evidence.LinkGuard, submoduleChanged + change.Old.Object, nil
	case change.New.Mode == workspace.Submodule:
		return evidence.LinkGuard, "is a nested repository, which Colony cannot push", nil
	case change.Old.Mode == workspace.Absent && len(g.Secrets.Find(change.Path)) > 0:
		return evidence.SecretGuard, "has a secret in its name", nil
	case change.New.Mode == workspace.Absent || gone.objects[change.New.Object]:
		return "", "", nil
	}
	old, err := g.Mirror.Blob(ctx, change.Old)
	if err != nil {
		return "", "", err
	}
	if change.Size-int64(len(old)) > MaxFileSize {
		return evidence.SizeGuard, fmt.Sprintf("adds more than %d MiB", MaxFileSize>>20), nil
	}
	content, err := g.Mirror.Blob(ctx, change.New)
	switch {
	case err != nil:
		return "", "", err
	case lfs && g.Mirror.IsNewLFSObject(content):
		return evidence.LinkGuard, "is a new Git LFS object, which Colony cannot upload", nil
	case len(old) > 0 && isBinary(content) && !isBinary(old):
		return evidence.ReadableGuard, "was text and now has a NUL byte, which hides it from every diff", nil
	case len(conflictMarker.FindAllIndex(content, -1)) > len(conflictMarker.FindAllIndex(old, -1)):
		return evidence.ConflictGuard, "has a merge conflict's markers in it", nil
	}
	for _, match := range g.Secrets.Find(string(content)) {
		if !gone.secrets[match.Value] && !bytes.Contains(old, []byte(match.Value)) {
			return evidence.SecretGuard, fmt.Sprintf("has %s on line %d", match.Kind, match.Line), nil
		}
	}
	return "", "", nil
}

const submoduleChanged = "is a submodule that was moved or edited inside. Colony can push neither, so it must stay at "

var conflictMarker = regexp.MustCompile(`(?m)^(<{7}|>{7}) `)

// isBinary is git's own test.
func isBinary(content []byte) bool { return bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 }
