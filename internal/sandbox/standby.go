package sandbox

import (
	"context"
	"fmt"
	"sync"
)

// A standby is the sandbox that takes the boxes with an image from bubblewrap.
// It is made on first need, so that an engine can be installed without a restart.
type standby struct {
	self    string
	mu      sync.Mutex
	sandbox *Sandbox
}

func (s *Sandbox) forImages(ctx context.Context) (*Sandbox, error) {
	switch s.kind {
	case Container:
		return s, nil
	case None:
		return nil, fmt.Errorf("an image needs the sandbox %s or %s, and this server's is %s", Bubblewrap, Container, None)
	case Bubblewrap:
	}
	s.standby.mu.Lock()
	defer s.standby.mu.Unlock()
	if s.standby.sandbox == nil {
		other := *s
		if err := other.useContainer(ctx, s.standby.self); err != nil {
			return nil, fmt.Errorf("an image needs a container engine: %w", err)
		}
		s.standby.sandbox = &other
	}
	return s.standby.sandbox, nil
}
