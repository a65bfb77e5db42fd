package main

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/text/collect"
)

// wideAgent writes $COUNT files of Go, half of them tests, in folders of ten.
const wideAgent = `
if [ "$COLONY_PHASE" = implement ]; then
	for i in $(seq $((COUNT / 2))); do
		dir=wide/p$((i / 5)) && { [ -d $dir ] || mkdir -p $dir; }
		printf 'package p\n\nfunc F%d() int { return %d }\n' $i $i >$dir/f$i.go
		printf 'package p\n\nimport "testing"\n\nfunc TestF%d(t *testing.T) {\n\tif F%d() != %d {\n\t\tt.Fail()\n\t}\n}\n' \
			$i $i $i >$dir/f${i}_test.go
	done
fi
`

// size measures what Colony itself does with more than is usual. No gate takes any time.
func (b *bench) size() {
	for _, files := range []int{500, 4900} {
		b.wideChange(files)
	}
	b.labelAtOnce(100, 10)
}

func (b *bench) wideChange(files int) {
	p := projects()[0]
	p.files = maps.Clone(p.files)
	p.files[".github/wide.sh"] = wideAgent + instantAgent
	s := b.newSite(p, fmt.Sprintf("runner: command\ncommand: [sh, .github/wide.sh]\nenv: {EDITED: %s, COUNT: %d}\n"+
		"setup: false\ngates: {build: false, lint: false, test: test -f go.mod}\n", p.file, files))
	defer s.close()
	count := s.countGits()
	s.start("PATH=" + s.dir + ":" + os.Getenv("PATH"))
	s.label(s.repo)
	gits, took, memory := count(), s.verifyTook(), s.megabytes("VmHWM")
	b.row(fmt.Sprintf("A change of %d files", files),
		fmt.Sprintf("%d git processes, %.1f s to verify, peak %.0f MB", gits, took, memory), "",
		"≤ 100, ≤ 10 s and < 150 MB", gits <= 100 && took <= 10 && memory < 150)
}

// countGits puts a git in the rig's folder that counts how often the server starts it.
func (r *rig) countGits() func() int {
	tally := filepath.Join(r.dir, "gits")
	script := fmt.Sprintf("#!/bin/sh\necho >>%s\nexec %s \"$@\"\n", tally, must(exec.LookPath("git")))
	check(os.WriteFile(filepath.Join(r.dir, "git"), []byte(script), 0o755))
	return func() int {

		return strings.Count(string(must(os.ReadFile(tally))), "\n")
	}
}

// verifyTook is in seconds, and of the latest run.
func (r *rig) verifyTook() (seconds float64) {
	latest := must(r.store.List(context.Background(), store.Filter{Scope: store.Everything, Limit: 1}))[0]
	for _, e := range must(r.store.Events(context.Background(), latest.Run.ID)) {
		if e.Phase == "verify" {
			seconds += e.Took.Seconds()
		}
	}
	return seconds
}

// labelAtOnce counts requests, in a repository that has room for only so many pull requests.
func (b *bench) labelAtOnce(issues, room int) {
	p := projects()[0]
	s := b.newSite(p, strings.Replace(p.instantSettings(), "max_open_prs: 100", fmt.Sprint("max_open_prs: ", room), 1)+
		"setup: false\ngates: {build: false, lint: false, test: test -f go.mod}\n")
	defer s.close()
	s.start()
	before := len(s.hub.Requests())
	for range issues {
		s.repo.OpenIssue(maintainer, "Add a line", "To notes.txt.").Label(maintainer, "colony")
	}
	await("the pull requests", func() bool { return len(s.repo.PullRequests()) >= room })
	s.awaitQuiet()
	all := s.hub.Requests()[before:]
	counted := collect.Filter(all, func(r githubsim.Request) bool { return r.Status != http.StatusNotModified })
	b.row(fmt.Sprintf("GitHub requests for %d issues labelled at once, of which %d wait", issues, issues-room),
		fmt.Sprintf("%d, of which %d count towards the rate limit", len(all), len(counted)), "", "≤ 1,000 that count",
		len(counted) <= 1000)
}
