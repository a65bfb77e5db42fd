package call

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
)

const trialPrompt = `# Your job: rehearse

This only checks that you can work here, so do nothing else.

1. Read the file colony-doctor.txt, which holds one word.
2. Add a second line to it that says: seen
3. Answer with the status "done", and with that word as your summary.
`

// ErrFlunked is a trial in which the program and the provider worked, and the model did not do as it was told.
var ErrFlunked = errors.New("the agent did not do its job")

// Trial has an agent read a file, edit it and answer, in a copy of the default branch. It stores nothing.
// common is as for New, since that is the schema that a provider must accept.
func Trial(
	ctx context.Context, j *job.Job, chosen run.Agent, common func() (*agent.Schema, error),
) (said agent.Result, err error) {
	process, access := plan(j, chosen)
	process.Prompt, process.Builder = trialPrompt, true
	if process.Schema, err = agent.SchemaOf(reflect.TypeFor[Progress]()); err != nil {
		return said, err
	}
	if process.Common, err = common(); err != nil {
		return said, err
	}
	where, err := checkout.Fresh(ctx, j, j.Run.Work.Trusted)
	if err == nil {
		err = where.SetAside(ctx, agent.Lookup(chosen.Runner).Obeys(unaltered))
	}
	if err != nil {
		return said, err
	}
	err = where.Open(ctx, access, nil, func(b checkout.Box) (err error) {
		word := rand.Text()[:8]
		if err := b.Git(ctx, "writing a file", []string{"sh", "-c", "echo " + word + " >colony-doctor.txt"}); err != nil {
			return err
		}
		process.Box, process.Home, process.Token = b.Box, b.HostHome, b.Session.Token()
		said, err = agent.Run(ctx, process)
		if b.Session.Close(); err != nil && !errors.As(err, new(agent.UnfitError)) {
			return cmp.Or(b.Session.Err(), errors.Join(err, b.Session.Rejected()))
		}
		if err = cmp.Or(err, process.Schema.Validate(said.Answer)); err != nil {
			return fmt.Errorf("%w: its answer does not fit: %w", ErrFlunked, err)
		}
		return mark(ctx, b, said.Answer, word)
	})
	return said, err
}

func unaltered(func(name string) bool) []string { return nil }

func mark(ctx context.Context, b checkout.Box, answer []byte, word string) error {
	var said Progress
	if json.Unmarshal(answer, &said) != nil || !strings.Contains(said.Summary, word) {
		return fmt.Errorf("%w: its answer lacks the word in the file", ErrFlunked)
	}
	code, err := b.Run(ctx, sandbox.Command{Args: []string{"grep", "-qi", "^seen", "colony-doctor.txt"}, Own: true})
	if err == nil && code != 0 {
		return fmt.Errorf("%w: it did not edit the file", ErrFlunked)
	}
	return err
}
