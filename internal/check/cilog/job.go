package cilog

import (
	"bytes"
	"slices"
	"strings"
)

const (
	groupMark    = "##[group]"
	endGroupMark = "##[endgroup]"
	errorMark    = "##[error]"
	stepMark     = groupMark + "Run "

	minShare = 1000 // of the excerpt: less would not explain a step
)

// A job splits a log into steps, and keeps those that failed.
type job struct {
	limit    int
	step     *step
	title    string // of a group that the next line may show to be a step's header
	failures []failedStep
	cause    cause
}

func (j *job) read(line []byte) {
	if j.title != "" {
		if opensHeader(j.title, string(line)) {
			j.begin(newStep(j.title))
		} else {
			j.step.read([]byte(stepMark + j.title))
		}
		j.title = ""
	}
	if title, ok := bytes.CutPrefix(line, []byte(stepMark)); ok {
		j.title = string(title)
	} else if string(line) == "Post job cleanup." || string(line) == "Cleaning up orphan processes" {
		j.begin(newStep(""))
		j.step.cleansUp = true
	} else {
		j.step.read(line)
	}
}

// opensHeader tells the runner's header from a script's own "::group::Run tests".
func opensHeader(title, next string) bool {
	return strings.TrimSpace(next) == strings.TrimSpace(title) || next == endGroupMark || setting.MatchString(next)
}

func (j *job) begin(next *step) {
	if j.step.failed {
		failure := j.step.finish()
		j.cause.add(failure)
		// Of too many failures, keep the first ones and the last.
		room := max(j.limit/minShare, 2)
		j.failures = append(j.failures[:min(len(j.failures), room-1)], failure)
	}
	j.step = next
}

func (j *job) digest() Digest {
	last := j.step
	j.begin(nil)
	if len(j.failures) == 0 && !last.cleansUp {
		j.failures = []failedStep{last.finish()}
	}
	return Digest{Excerpt: j.excerpt(), Infrastructure: j.cause.infrastructure()}
}

// excerpt shares the limit among the failures. The short ones go first, and
// leave what they do not need to the others.
func (j *job) excerpt() string {
	const separator = "\n\n"
	texts := make([]string, len(j.failures))
	order := make([]int, len(j.failures))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(j.failures[a].output) - len(j.failures[b].output) })
	left := j.limit
	for done, i := range order {
		texts[i] = j.failures[i].fit(left/(len(order)-done) - len(separator))
		left -= len(texts[i]) + len(separator)
	}
	return head(strings.Join(texts, separator), j.limit)
}
