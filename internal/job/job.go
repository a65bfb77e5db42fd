// Package job is what a phase works with. A [Job] is one try at one phase of a run. The packages below this one do
// things for it: make checkouts, run gates, write prompts, call agents and push.
package job

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"github.com/jonboulle/clockwork"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// Tools are what all the jobs on a machine share.
type Tools struct {
	TargetOf     func(run.Request) Target
	Store        record.Store
	Mirrors      *workspace.Mirrors
	Sandbox      *sandbox.Sandbox
	Gateway      *gateway.Gateway
	Text         markup.Text
	Breaker      run.Breaker
	CIPatience   time.Duration // how long CI may take to start
	Clock        clockwork.Clock
	Folders      Folders
	Grants       []Grant
	ToolchainEnv []string // the operator's settings for the version manager
	LoginEnv     []string // lets a runner with no key use its user's own login; nil to forbid that

	Locks    Locks
	Versions sync.Map // of agent programs, by all that they depend on
	removals sync.WaitGroup
}

// Locks keep a machine's jobs from doing the same thing at once.
type Locks struct {
	Runs      workspace.Locks // a paused phase may still be dying when its successor starts
	Baselines workspace.Locks // by the tree

	// These are by repository.
	Setup, Plain workspace.Locks // for making the default branch's templates
	Templates    workspace.Locks // for claiming and removing any
}

// Folders are where jobs keep files. None holds the only copy of any finished work.
type Folders struct {
	Scratch   string // for one job
	Checkouts string // each run's agent checkout
	Caches    string // each repository's package cache and templates

	Toolchains string // the versions that have been installed, for every repository
}

// Subfolder is the place of one run or repository in a folder.
func Subfolder(dir string, id int64) string { return filepath.Join(dir, strconv.FormatInt(id, 10)) }

// Job is one try at one phase. Its Run is a copy: only the phase's outcome changes the stored one.
type Job struct {
	*Tools
	Run run.Run
	run.Change
	Target Target
	Mirror *workspace.Mirror

	// These are stored with the outcome.
	Artifacts []record.Artifact
	Memories  []run.Memory
	Log       []byte // of its setup, gates and formatter

	Refused []string // hosts, in a checkup, which has no run to record them on
	scratch string
}

// Begin starts a job, which the caller must End.
func (t *Tools) Begin(ctx context.Context, change run.Change, r run.Run) (j *Job, err error) {
	j = &Job{Tools: t, Run: r, Change: change}
	if t.TargetOf != nil { // a check of the machine has none
		j.Target = t.TargetOf(r.Request)
	}
	if j.Mirror, err = t.Mirrors.Open(ctx, change.Repo.ID); err != nil {
		return nil, fmt.Errorf("opening the mirror: %w", err)
	}
	j.scratch, err = os.MkdirTemp(t.Folders.Scratch, string(r.Phase)+"-")
	return j, err
}

// End leaves the removal to go on beside the next job: a large checkout takes as long to remove as to make.
func (j *Job) End() { j.RemoveLater(j.scratch) }

// RemoveLater removes a folder that nothing will use again. What it leaves is cleared another time.
func (t *Tools) RemoveLater(dir string) { t.removals.Go(func() { _ = sandbox.RemoveAll(dir) }) }

// Doing tells those who watch the run of a step that takes more than a moment, until it is done.
func (j *Job) Doing(ctx context.Context, step string) (done func()) {
	ctx, noted := context.WithoutCancel(ctx), make(chan struct{})
	soon := j.Clock.AfterFunc(time.Second, func() {
		defer close(noted)
		_ = j.Store.NoteStep(ctx, j.Run.ID, markup.Cut(markup.OneLine(j.Redact(step)), 200)) // it is only for show
	})
	return func() {
		if !soon.Stop() {
			<-noted
			_ = j.Store.NoteStep(ctx, j.Run.ID, "")
		}
	}
}

// Wait returns once the jobs that have ended have been cleared away.
func (t *Tools) Wait() { t.removals.Wait() }

// Folder makes a new folder that lasts until the job ends.
func (j *Job) Folder(purpose string) (string, error) { return os.MkdirTemp(j.scratch, purpose+"-") }

// RunFolder lasts for as long as the job's run is in the queue, or for the job alone if it has none.
func (j *Job) RunFolder() string {
	if j.Run.ID == 0 {
		return j.scratch
	}
	return Subfolder(j.Folders.Checkouts, j.Run.ID)
}

// Keep stores a file with the outcome.
func (j *Job) Keep(name string, content []byte) {
	j.Artifacts = append(j.Artifacts, record.Artifact{Name: name, Content: content})
}

// Redact takes the secrets out of a text.
func (j *Job) Redact(text string) string { return j.Text.Secrets.Redact(text) }

// Logf adds to the log, up to a mebibyte.
func (j *Job) Logf(format string, args ...any) {
	if len(j.Log) < 1<<20 {
		j.Log = append(j.Log, j.Redact(fmt.Sprintf(format, args...))...)
	}
}

// File is context for an agent that is too large, or not text enough, for its prompt.
type File struct {
	Name    string
	Content []byte
	Path    string // in place of Content, for one that is too large for memory too
}
