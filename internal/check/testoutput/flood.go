package testoutput

const (
	floodAfter = 16 << 20 // bytes with no test's result among them
	floodTail  = 2 << 20
	countEvery = 1 << 20
)

// flood spots output that is not worth reading to the end, and keeps its last part.
type flood struct {
	quiet, uncounted int // bytes
	results          int
	older, newer     []byte
	dropped          bool
}

// holds takes p, unless that should be read. results counts those of the tests so far.
func (f *flood) holds(p []byte, results func() int) bool {
	if f.uncounted >= countEvery {
		f.quiet, f.uncounted = f.quiet+f.uncounted, 0
		if n := results(); n != f.results {
			f.quiet, f.results = 0, n
		}
	}
	if f.quiet < floodAfter {
		f.uncounted += len(p)
		return false
	}
	if len(f.newer) >= floodTail {
		f.older, f.newer, f.dropped = f.newer, f.older[:0], len(f.older) > 0
	}
	f.newer = append(f.newer, p...)
	return true
}
