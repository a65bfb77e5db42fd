package sandbox

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestEachPieceOfAdviceIsThere(t *testing.T) {
	for field, text := range reflect.ValueOf(advice()).Fields() {
		if text.IsZero() {
			t.Errorf("advice.toml lacks %s", field.Name)
		}
	}
}

func TestAdviceAsRootFitsWhatWasRefused(t *testing.T) {
	needRoot(t)
	bwrap := needBubblewrap(t)
	for _, c := range []struct{ name, script, want string }{
		{"no namespaces", `exec setpriv --bounding-set -sys_admin %s "$@"`, advice().AsRoot},
		// As under Ubuntu's profile, bubblewrap may do anything, and what it starts has no capability.
		{
			"no capabilities inside",
			`for arg; do shift; [ "$arg" != --cap-add ] || arg=--cap-drop; set -- "$@" "$arg"; done; exec %s "$@"`,
			advice().StaysRoot,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			bin := tempDir(t)
			write(t, filepath.Join(bin, "bwrap"), fmt.Sprintf("#!/bin/sh\n"+c.script, bwrap))
			_, err := New(t.Context(), Config{Kind: Bubblewrap, Path: bin + ":" + systemPath, Dir: tempDir(t)})
			if err == nil || !strings.HasSuffix(err.Error(), c.want) {
				t.Errorf("got %v\nwant the advice: %s", err, c.want)
			}
		})
	}
}
