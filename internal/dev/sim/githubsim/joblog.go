package githubsim

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

// A jobLog writes the format of Actions: a byte order mark, then lines that
// each begin with the time. It keeps no line in memory, however long.
type jobLog struct {
	file    *os.File
	buffer  *bufio.Writer // keeps the first error for Close
	midLine bool
}

func createLog(path string) (*jobLog, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	log := &jobLog{file: file, buffer: bufio.NewWriterSize(file, 64<<10)}
	fmt.Fprint(log.buffer, "\uFEFF")
	return log, nil
}

func (l *jobLog) Write(p []byte) (n int, err error) {
	timestamp := time.Now().UTC().Format("2006-01-02T15:04:05.0000000Z ")
	for line := range bytes.Lines(p) {
		if !l.midLine {
			_, _ = l.buffer.WriteString(timestamp) // The next write repeats its error.
		}
		if _, err := l.buffer.Write(line); err != nil {
			return n, err
		}
		n += len(line)
		l.midLine = line[len(line)-1] != '\n'
	}
	return n, nil
}

func (l *jobLog) Close() error { return errors.Join(l.buffer.Flush(), l.file.Close()) }

const setUpSteps = `Current runner version: '2.328.0'
##[group]Runner Image
Image: ubuntu-24.04
##[endgroup]
Prepare workflow directory
Complete job name: %s
##[group]Run actions/checkout@v4
with:
  repository: %s
##[endgroup]
##[group]Checking out the ref
[command]/usr/bin/git checkout --progress --force %s
##[endgroup]
`

const postSteps = `Post job cleanup.
[command]/usr/bin/git config --local --name-only --get-regexp core\.sshCommand
Cleaning up orphan processes
`

// begin writes all that comes before the script's output.
func (l *jobLog) begin(j *job) {
	fmt.Fprintf(l, setUpSteps, j.Name, j.run.repo.FullName(), j.run.head.sha)
	script := strings.Split(strings.TrimSpace(j.Script), "\n")
	fmt.Fprintf(l, "##[group]Run %s\n", script[0])
	for _, line := range script {
		fmt.Fprintf(l, "\x1b[36;1m%s\x1b[0m\n", line)
	}
	fmt.Fprint(l, "shell: /usr/bin/sh -e {0}\n##[endgroup]\n")
}

func (l *jobLog) end(exitCode int) {
	if l.midLine {
		fmt.Fprintln(l)
	}
	if exitCode != 0 {
		fmt.Fprintf(l, "##[error]%s\n", exitMessage(exitCode))
	}
	fmt.Fprint(l, postSteps)
}

func exitMessage(code int) string { return fmt.Sprintf("Process completed with exit code %d.", code) }
