package cilog_test

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"unicode/utf8"

	"colony.example/colony/internal/check/cilog"
)

const (
	stamp   = "2025-07-04T14:32:14.5612144Z "
	exit1   = "##[error]Process completed with exit code 1.\n"
	cleanup = "Post job cleanup.\n[command]/usr/bin/git version\nCleaning up orphan processes\n"
)

// script is a run step as the runner logs it.
func script(command, output string) string {
	title, _, _ := strings.Cut(command, "\n")
	echo := "\x1b[36;1m" + strings.ReplaceAll(command, "\n", "\x1b[0m\n\x1b[36;1m") + "\x1b[0m\n"
	return "##[group]Run " + title + "\n" + echo + "shell: /usr/bin/bash -e {0}\nenv:\n  CI: true\n##[endgroup]\n" + output
}

func action(name, output string) string {
	return "##[group]Run " + name + "\nwith:\n  token: ***\n##[endgroup]\n" + output
}

func stamped(text string) string {
	var log strings.Builder
	for line := range strings.Lines(text) {
		log.WriteString(stamp + line)
	}
	return log.String()
}

// noise is what a healthy build prints: alarming, and beside the point.
func noise(size int) string {
	lines := []string{
		"level=error msg=\"request %d failed, trying again\" err=\"read tcp: connection reset by peer\"\n",
		"[%d] compiling src/errors/fatal_exception_handler.c\n",
		"src/legacy.c:%d:9: warning: unused variable 'error' [-Wunused-variable]\n",
		"mock registry: GET https://registry.example/pkg/%d answered 503 Service Unavailable as planned\n",
		"checked %d files: 0 errors, 0 failures\n",
	}
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		fmt.Fprintf(&text, lines[i%len(lines)], i)
	}
	return text.String()
}

func digest(t *testing.T, limit int, steps ...string) cilog.Digest {
	t.Helper()
	log := "\uFEFF" + stamped("Current runner version: '2.325.0'\n"+strings.Join(steps, ""))
	got, err := cilog.Read(strings.NewReader(log), io.Discard, limit)
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Excerpt) > limit || !utf8.ValidString(got.Excerpt) {
		t.Errorf("want at most %d bytes of UTF-8, got %d: %q", limit, len(got.Excerpt), got.Excerpt)
	}
	return got
}

func expectIn(t *testing.T, excerpt string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(excerpt, want) {
			t.Errorf("no %q in:\n%s", want, excerpt)
		}
	}
}
