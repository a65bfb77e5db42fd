package excerpt

import "slices"

type numberedLine struct {
	number int
	text   string
}

func (l numberedLine) size() int { return len(l.text) + 1 }

// last returns as many of the final lines as fit in size.
func last(lines []numberedLine, size int) []numberedLine {
	for i, line := range slices.Backward(lines) {
		if size -= line.size(); size < 0 {
			return lines[i+1:]
		}
	}
	return lines
}

// passages collects runs of lines, first come first served, up to a limit in bytes.
type passages struct {
	lines       []numberedLine
	limit, used int
	following   int // bytes that the current passage may still take
}

func (p *passages) full() bool { return p.used >= p.limit }

func (p *passages) open(lines []numberedLine, following int) {
	p.following = following
	for _, line := range lines {
		p.keep(line)
	}
}

// extend reports whether the line continues the current passage.
func (p *passages) extend(line numberedLine) bool {
	if p.following <= 0 || p.full() {
		return false
	}
	p.following -= line.size()
	p.keep(line)
	return true
}

func (p *passages) keep(line numberedLine) {
	previous := 0
	if len(p.lines) > 0 {
		previous = p.lines[len(p.lines)-1].number
	}
	if p.full() || line.number <= previous {
		return
	}
	if line.number > previous+1 {
		p.used += len(Gap) + 1
	}
	p.lines = append(p.lines, line)
	p.used += line.size()
}
