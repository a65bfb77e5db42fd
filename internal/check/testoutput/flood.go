package testoutput

import (
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/excerpt"
)

const (
	floodAfter = 16 << 20 // bytes with no test's result among them
	floodTail  = 2 << 20
	sampleSize = 64 << 10 // of each such part
	countEvery = 1 << 20
)

// flood is output that is not worth reading, of which only the last part is kept.
type flood struct {
	quiet, uncounted int // bytes
	results          int
	older, newer     []byte
	dropped          bool
}

// Write never fails.
func (o *Output) Write(p []byte) (int, error) {
	f := &o.flood
	if f.uncounted >= countEvery {
		f.quiet, f.uncounted = f.quiet+f.uncounted, 0
		if n := o.countResults(); n != f.results {
			f.quiet, f.results = 0, n
		}
	}
	if f.quiet < floodAfter {
		f.uncounted += len(p)
		o.read(p)
	} else if f.newer = append(f.newer, p...); len(f.newer) >= floodTail {
		o.sample()
	}
	return len(p), nil
}

// sample ends the flood if the tests' results have come back, and otherwise makes room for more of it.
func (o *Output) sample() {
	f, probe := &o.flood, New()
	if probe.read(f.newer[len(f.newer)-sampleSize:]); probe.countResults() > 0 {
		o.CatchUp()
	} else {
		f.older, f.newer, f.dropped = f.newer, f.older[:0], len(f.older) > 0
	}
}

func (o *Output) countResults() (n int) {
	count := func(t evidence.Tests) { n += t.Passed + t.Skipped + len(t.Failed) }
	for _, d := range o.decoders {
		count(d.Tests())
	}
	for _, p := range o.parsers {
		count(p.Tests())
	}
	return n + len(o.reports.cases)
}

// CatchUp reads the end of a flood, so that what is written next is read in full.
func (o *Output) CatchUp() {
	if o.flood.dropped {
		o.hasGap, o.reports.report = true, nil
		o.read([]byte("\n" + excerpt.Gap + "\n"))
	}
	o.read(o.flood.older)
	o.read(o.flood.newer)
	o.flood = flood{}
}
