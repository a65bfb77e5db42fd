package sandbox

import (
	"context"
	"fmt"
	"sync"
)

// lazyContainers runs the boxes that have an image, when the others run under bubblewrap.
// It is made on first need, so that an engine can be installed without a restart.
type lazyContainers struct {
	self    string
	mu      sync.Mutex
	sandbox *Sandbox
}

// forImage returns the sandbox that runs an image, or the host's toolchains if the name is empty.
func (s *Sandbox) forImage(ctx context.Context, name string) (*Sandbox, error) {
	switch {
	case name != "" && !ValidImage(name):
		return nil, &ImageError{name, "is not a name in a registry, such as node:22 or registry.example/team/ci:1"}
	case name == "" || s.kind == Container:
		return s, nil
	case s.kind == None:
		return nil, fmt.Errorf("an image needs the sandbox %s or %s, and this server's is %s", Bubblewrap, Container, None)
	}
	s.containers.mu.Lock()
	defer s.containers.mu.Unlock()
	if s.containers.sandbox == nil {
		other := *s
		if err := other.useContainer(ctx, s.containers.self); err != nil {
			return nil, fmt.Errorf("an image needs a container engine: %w", err)
		}
		s.containers.sandbox = &other
	}
	return s.containers.sandbox, nil
}
