package job

import (
	"context"
	"io/fs"
	"path"

	"colony.example/colony/internal/check/spec"
)

// Programs tells a spec's commands from its prose.
func (j *Job) Programs(ctx context.Context) (exists func(program string) bool) {
	return func(program string) bool {
		if _, err := j.Sandbox.LookPath(program); err == nil {
			return true
		}
		tree, err := j.Mirror.Tree(ctx, j.Run.Work.Trusted) // which prepare, or the prompt, has read already
		if err == nil {
			_, err = fs.Stat(tree, path.Clean(program))
		}
		return err == nil && path.Base(program) != program
	}
}

// IssueSpec is the spec in the request.
func (j *Job) IssueSpec(ctx context.Context) spec.Spec {
	if j.Run.Request.Local != nil { // the command has seen to what it depends on
		return spec.ParseFile(j.Run.Request.Body, j.Programs(ctx), func(words string) string { return words })
	}
	return spec.Parse(j.Run.Request.Body, j.Programs(ctx))
}
