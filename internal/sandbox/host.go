package sandbox

// host is the backend of kind None.
type host struct {
	direct
	self string
}

func (host) inside(f folders) folders { return f }

func (h host) supervisor(*Box, string) ([]string, error) {
	return []string{h.self, supervisorArg}, nil
}
