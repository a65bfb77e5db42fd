package phase

import (
	"context"
	"io"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
)

const runnerLost = "The runner has received a shutdown signal."

// lostRunners is a CI in which no job's failure is the code's fault.
type lostRunners struct{ job.Target }

func (lostRunners) JobLog(context.Context, run.Repo, int64) (io.ReadCloser, error) {
	return io.NopCloser(strings.NewReader("##[group]Run make\nmake\n##[endgroup]\n##[error]" + runnerLost + "\n")), nil
}

func TestUnreadFailuresAreNotBlamedOnInfrastructure(t *testing.T) {
	j := newBench(t).job()
	j.Target = lostRunners{}
	for red, want := range map[int]string{maxFailures: runnerLost, maxFailures + 1: ""} {
		logs, err := readLogs(t.Context(), j, slices.Repeat(ci.Checks{{Name: "test", Kind: ci.JobCheck}}, red))
		if err != nil || logs.infrastructure != want {
			t.Errorf("%d red checks give %q, %v; want %q", red, logs.infrastructure, err, want)
		}
	}
}
