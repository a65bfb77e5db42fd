package supervisor

import "testing"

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
