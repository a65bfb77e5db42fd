package supervisor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheLastOfTheDiskIsKeptFromCommands(t *testing.T) {
	const mib, gib = 1 << 20, 1 << 30
	for name, c := range map[string]struct {
		total, before, after int64
		full                 bool
	}{
		"with room left":               {100 * gib, 10 * gib, 2 * gib, false},
		"within its own limit":         {100 * gib, 10 * gib, 900 * mib, true},
		"writing next to nothing":      {100 * gib, 500 * mib, 499 * mib, false},
		"on a small disk":              {gib, 900 * mib, 500 * mib, false},
		"near the end of a small disk": {gib, 900 * mib, 90 * mib, true},
	} {
		free, m := c.before, diskMeter{limit: 20 * gib}
		m.start(func() (int64, int64) { return free, c.total })
		free = c.after
		if end := m.sample(); (end != nil) != c.full || end != nil && !end.DiskFull {
			t.Errorf("%s: got %+v", name, end)
		}
	}
}

func TestOnlyFilesThatChangedSinceTheStartAreCounted(t *testing.T) {
	const size = 1 << 20
	dir := t.TempDir()
	m := newDiskMeter(Job{Writable: []string{dir}})
	if err := os.WriteFile(filepath.Join(dir, "file"), []byte(strings.Repeat("a", size)), 0o600); err != nil {
		t.Fatal(err)
	}
	after := m.written()
	m.began.Sec += 24 * 3600
	if before := m.written(); after < size || before != 0 {
		t.Errorf("it counts %d bytes if written after the start, and %d if before", after, before)
	}
}

func TestRoomThatWasFreedAgainIsNotCounted(t *testing.T) {
	free, m := int64(100<<30), diskMeter{limit: 7 << 20, folders: []string{t.TempDir()}}
	m.start(func() (int64, int64) { return free, 200 << 30 })
	for _, change := range []int64{-5 << 20, 5 << 20, -5 << 20, 5 << 20, -5 << 20} {
		if free += change; m.sample() != nil {
			t.Fatal("the command was ended")
		}
	}
}
