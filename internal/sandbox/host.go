package sandbox

import "colony.example/colony/internal/sandbox/supervisor"

// host is the backend of kind None.
type host struct {
	direct
	self string
}

func (host) inside(f folders) folders { return f }

func (h host) supervisor(*Box, string) ([]string, error) {
	return []string{h.self, supervisor.Arg}, nil
}
