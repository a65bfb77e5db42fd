package githubsim

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// A job is one attempt at a Job. Its check run has the same ID.
type job struct {
	Job
	id         int64
	run        *workflowRun
	check      *checkRun
	logLink    string // empty until it has run
	logExpired bool
}

// RunCI runs the jobs that are queued at the call, one by one, and returns once
// their webhooks have been answered. A job that fails is no error.
func (r *Repo) RunCI() error {
	if _, err := r.server.tryAsPerson(r.triggerOnReady); err != nil {
		return err
	}
	for _, run := range r.claimRuns() {
		for _, j := range run.jobs { // fixed while the run is in progress
			if j.skip() {
				continue
			}
			exitCode, err := j.execute()
			if err != nil {
				return fmt.Errorf("running job %q: %w", j.Name, err)
			}
			r.server.asPerson(func() { j.complete(exitCode) })
		}
		r.server.asPerson(run.complete)
	}
	return nil
}

func (r *Repo) claimRuns() []*workflowRun {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	queued := filter(r.workflowRuns, func(run *workflowRun) bool { return run.status == statusQueued })
	for _, run := range queued {
		run.status = statusInProgress
	}
	return queued
}

// skip concludes a job whose condition is false.
func (j *job) skip() (skips bool) {
	r := j.run.repo
	r.server.asPerson(func() {
		onDraft := slices.ContainsFunc(r.pulls(), func(p *pull) bool { return p.draft && p.head.sha == j.run.head.sha })
		if skips = j.Script == "" || (j.SkipsDrafts && onDraft); skips {
			j.check.Status, j.check.Conclusion = statusCompleted, skipped
			j.check.settle()
		}
	})
	return skips
}

// execute runs without the lock, so that the API answers meanwhile.
func (j *job) execute() (exitCode int, err error) {
	dir, err := os.MkdirTemp(j.run.repo.server.dir, "runner-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	if err := j.start(dir); err != nil {
		return 0, err
	}
	log, err := createLog(j.logPath())
	if err != nil {
		return 0, err
	}
	log.begin(j)
	exitCode, err = j.runScript(dir, log)
	log.end(exitCode)
	return exitCode, errors.Join(err, log.Close())
}

// start takes the lock, since a clone must not meet a push half written.
func (j *job) start(dir string) error {
	r := j.run.repo
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	j.check.Status = statusInProgress
	return r.Checkout(j.run.head.sha, dir)
}

func (j *job) runScript(dir string, output io.Writer) (exitCode int, err error) {
	cmd := exec.Command("sh", "-e", "-c", j.Script)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, j.environment(dir), output, output
	cmd.WaitDelay = time.Second // for a process that it leaves behind with the output open
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), nil
}

// environment has of this process's only what tools need to find themselves and their caches.
func (j *job) environment(dir string) []string {
	env := []string{
		"CI=true",
		"GITHUB_ACTIONS=true",
		"GITHUB_WORKSPACE=" + dir,
		"GITHUB_SHA=" + j.run.head.sha,
		"GITHUB_RUN_ATTEMPT=" + strconv.Itoa(j.run.attempt),
	}
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "GOCACHE"} {
		if value, isSet := os.LookupEnv(name); isSet {
			env = append(env, name+"="+value)
		}
	}
	return env
}

func (j *job) logPath() string {
	return filepath.Join(j.run.repo.server.dir, fmt.Sprintf("job-%d.log", j.id))
}

func (j *job) complete(exitCode int) {
	j.logLink = j.run.repo.server.publish(fmt.Sprintf("logs/%d.txt", j.id), func() *reply {
		return fileReply(j.logPath())
	})
	j.check.Status, j.check.Conclusion = statusCompleted, success
	if exitCode != 0 {
		j.check.Conclusion = failure
		j.check.Annotations = []Annotation{{
			Path: ".github", StartLine: 1, EndLine: 1, Level: failure, Message: exitMessage(exitCode),
		}}
	}
	j.check.settle()
}

// ExpireLogs ends the retention of every log written so far.
func (r *Repo) ExpireLogs() {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	for _, j := range r.jobs {
		j.logExpired = j.logLink != ""
	}
}
