package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/secret"
)

const guidanceFile = "AGENTS.md"

// ProposedGuidance is what a run's agents would change in AGENTS.md, as patches.
// The lines that they add are as a person is shown them: with no secret, and nothing invisible.
func (c Checkout) ProposedGuidance(ctx context.Context, r run.Run, secrets secret.Scanner) (patches []string) {
	proposed := r.Work.Guidance
	if r.Flow == run.LearnFlow && r.Work.Proposal != nil {
		proposed = []string{c.rewrite(ctx, r.Work.Trusted.SHA, strings.TrimSpace(r.Work.Proposal.Text)+"\n")}
	}
	for _, patch := range proposed {
		var clean strings.Builder
		for line := range strings.Lines(patch) {
			if text := strings.TrimRight(line, "\r\n"); strings.HasPrefix(line, "+") {
				line = markup.VisibleCharacters(secrets.Redact(text)) + line[len(text):]
			}
			clean.WriteString(line)
		}
		if patch != "" {
			patches = append(patches, clean.String())
		}
	}
	return patches
}

// rewrite is the patch that gives the file, or the one that it links to, a new text.
func (c Checkout) rewrite(ctx context.Context, commit, text string) string {
	file, _ := filepath.EvalSymlinks(filepath.Join(c.Dir, guidanceFile)) // it may not exist
	name, _ := filepath.Rel(c.Dir, file)
	name = cmp.Or(name, guidanceFile)
	old, err := exec.CommandContext(ctx, "git", "-C", c.Dir, "cat-file", "blob", commit+":"+name).Output()
	if err != nil {
		return udiff.Unified("/dev/null", "b/"+name, "", text)
	}
	return udiff.Unified("a/"+name, "b/"+name, string(old), text)
}

// Apply changes the working tree. A patch that no longer fits it changes nothing, so no edit of the person's is lost.
func (c Checkout) Apply(ctx context.Context, patch string) error {
	cmd := exec.CommandContext(ctx, "git", "-C", c.Dir, "apply", "--whitespace=nowarn", "--ignore-whitespace", "-")
	cmd.Stdin = strings.NewReader(patch)
	_, err := cmd.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return fmt.Errorf("it does not fit the file as it is now, so make the change by hand (%s)",
			markup.OneLine(string(failure.Stderr)))
	}
	return err
}
