package cilog

import (
	"bytes"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/text/excerpt"
)

const (
	maxRepeats  = 3
	maxShapes   = 1 << 16
	contextSize = 1500     // bytes passed on before and after a new line
	endSize     = 16 << 10 // and at the end
)

// A repeatFilter spares the parsers the bulk of a huge log: lines that differ only in
// their numbers from several earlier ones, unless they stand near a new line.
type repeatFilter struct {
	out       *testoutput.Output
	seen      map[uint64]int
	held      []byte // the latest repeated lines
	dropped   bool
	following int // bytes still to pass on after the last new line
}

func (s *repeatFilter) add(line []byte) {
	if s.isNew(line) {
		s.flush(contextSize)
		s.following = contextSize + len(line)
	}
	s.held = append(append(s.held, line...), '\n')
	if s.following > 0 {
		s.following -= len(line) + 1
		s.flush(len(s.held))
	} else if len(s.held) > 4*endSize {
		s.keep(endSize)
	}
}

func (s *repeatFilter) isNew(line []byte) bool {
	if bytes.HasPrefix(line, []byte(`{"Time":`)) {
		return true // the events of go test -json make sense only together
	}
	key := shape(line)
	if s.seen[key] >= maxRepeats {
		return false
	}
	if len(s.seen) >= maxShapes {
		clear(s.seen)
	}
	s.seen[key]++
	return true
}

// shape is an FNV-1a hash of all but the digits.
func shape(line []byte) uint64 {
	hash := uint64(14695981039346656037)
	for _, b := range line {
		if b < '0' || b > '9' {
			hash = (hash ^ uint64(b)) * 1099511628211
		}
	}
	return hash
}

// keep drops all but the last held lines that fit in size.
func (s *repeatFilter) keep(size int) {
	if len(s.held) > size {
		_, rest, _ := bytes.Cut(s.held[len(s.held)-size:], []byte("\n"))
		s.held, s.dropped = append(s.held[:0], rest...), true
	}
}

// flush passes on the last held lines that fit in size.
func (s *repeatFilter) flush(size int) {
	s.keep(size)
	if s.dropped {
		_, _ = s.out.Write([]byte(excerpt.Gap + "\n")) // never fails
	}
	_, _ = s.out.Write(s.held)
	s.held, s.dropped = s.held[:0], false
}
