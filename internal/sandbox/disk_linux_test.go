package sandbox

import (
	"errors"
	"testing"

	"colony.example/colony/internal/sandbox/supervisor"
)

// fill defines a function that writes so many MiB to its standard output.
const fill = `fill() { head -c "$1"M /dev/zero; }; `

func expectOverDisk(t *testing.T, box *Box, script string) {
	t.Helper()
	_, err := box.Run(t.Context(), Command{Args: shell(fill + script + "; " + hang)})
	if limit, ok := errors.AsType[*LimitError](err); !ok || limit.Resource != supervisor.Disk {
		t.Errorf("%s: got %v", script, err)
	}
}

func TestTheDiskLimitCoversAllThatACommandCanWrite(t *testing.T) {
	withContainers(t, func(t *testing.T, kind Kind) {
		s := newSandbox(t, Config{Kind: kind, Limits: Limits{Disk: 7 << 20}})
		box := open(t, s, Spec{Cache: Cache{Shared: tempDir(t), Private: tempDir(t)}})
		// Only all four together are over it.
		expectOverDisk(t, box, `for f in big "$HOME/big" "${TMPDIR:-/tmp}/big" "$XDG_CACHE_HOME"; do fill 2 >"$f"; done`)
	})
	box := open(t, newSandbox(t, Config{Limits: Limits{Disk: 7 << 20}}), Spec{})
	expectOverDisk(t, box, `fill 8 >/dev/shm/big`)
	expectOverDisk(t, box, `exec 5>big; rm big; fill 8 >&5`)
	expectOverDisk(t, box, `fill 8 >big; touch -d 2001-01-01 big`) // as unpacking an archive does
}

func TestTheDiskLimitCountsOnlyWhatTheCommandHasLeft(t *testing.T) {
	box := open(t, newSandbox(t, Config{Limits: Limits{Disk: 7 << 20}}), Spec{})
	expect(t, box, fill+`truncate -s 1G sparse
		for i in 1 2 3; do rm -f big link; fill 5 >big; ln big link; done`, "")
}
