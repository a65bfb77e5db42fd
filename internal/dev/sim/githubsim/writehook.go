package githubsim

// A WriteHook is called before each write that the App attempts, and again once
// it has been applied or refused, ahead of the reply. The name is a [Request]'s
// Operation, or [GitPush]. A hook may block and may use the simulator, but Close
// waits for it. Returning true cuts the connection there, as a crash does: before
// the write, which is then never made, or before its reply.
type WriteHook func(name string, after bool) (cut bool)

// OnWrite sets the hook. Nil removes it.
func (s *Server) OnWrite(hook WriteHook) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.writeHook = hook
}

// throughHook is throughFaults, with the hook around what a fault lets through.
func (s *Server) throughHook(a arrival, apply func() *reply) (rep *reply, injected bool) {
	s.mu.Lock()
	hook := s.writeHook
	s.mu.Unlock()
	if hook == nil || a.write == "" {
		return s.throughFaults(a, apply)
	}
	rep, injected = s.throughFaults(a, func() *reply {
		if !hook(a.write, false) {
			if rep := apply(); !hook(a.write, true) {
				return rep
			}
		}
		return &reply{}
	})
	return rep, injected || rep.status == 0
}
