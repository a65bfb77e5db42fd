//go:build !linux

package sandbox

// Without Linux's /proc and namespaces, a supervisor has only process groups.

func confine(job) error { return nil }

func killDescendants() {}

func (Limits) passed() (*LimitError, error) { return nil, nil }
