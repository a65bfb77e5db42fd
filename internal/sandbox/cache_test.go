package sandbox

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestCache(t *testing.T) {
	t.Run("bwrap", func(t *testing.T) { testCache(t, newSandbox(t, Config{})) })
	t.Run("none", func(t *testing.T) { testCache(t, newSandbox(t, Config{Kind: None})) })
	t.Run("old bwrap", func(t *testing.T) {
		old := tempDir(t)
		write(t, filepath.Join(old, "bwrap"),
			"#!/bin/sh\ncase \"$*\" in *--overlay*) exit 1; esac\nexec "+needBubblewrap(t)+" \"$@\"\n")
		s := newSandbox(t, Config{Path: old + ":" + systemPath})
		if s.overlay {
			t.Error("the probe did not notice that overlays fail")
		}
		testCache(t, s)
	})
}

func testCache(t *testing.T, s *Sandbox) {
	dir := tempDir(t)
	// Commas and colons mean something in an overlay's options.
	shared, private := filepath.Join(dir, "a,b:c", "shared"), filepath.Join(dir, "private")
	in := func(c Cache, script, want string) {
		t.Helper()
		box := open(t, s, Spec{Cache: c})
		expect(t, box, `mkdir -p "$GOMODCACHE"; cd "$GOMODCACHE"; `+script, want)
		check(t, box.Close())
	}
	in(Cache{Shared: shared}, `mkdir dep; echo honest >dep/code; ln -s dep/code link; mkfifo pipe; chmod 555 dep`, "")
	in(Cache{shared, private}, `cat link; echo rigged >dep/code; rm link; touch new`, "honest")
	in(Cache{shared, private}, `cat dep/code; ls new; test ! -e link`, "rigged\nnew")
	in(Cache{shared, filepath.Join(dir, "other")}, `cat link; test ! -e new`, "honest")
	in(Cache{Shared: shared}, `cat link`, "honest")
	in(Cache{}, `touch new`, "")
	in(Cache{}, `ls`, "")

	check(t, RemoveAll(private))
	var reviewers errgroup.Group
	var outputs [3]strings.Builder
	for i := range outputs {
		box := open(t, s, Spec{Cache: Cache{shared, private}})
		reviewers.Go(func() error {
			_, err := box.Run(t.Context(), Command{
				Args: shell(`cat "$GOMODCACHE/link"; mktemp "$GOMODCACHE/../XXXXXX" >/dev/null`), Stdout: &outputs[i],
				Stderr: &outputs[i],
			})
			return err
		})
	}
	check(t, reviewers.Wait())
	for i := range outputs {
		if got := outputs[i].String(); got != "honest\n" {
			t.Errorf("boxes that share a private cache: %q", got)
		}
	}
}
