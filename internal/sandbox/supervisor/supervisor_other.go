//go:build !linux

package supervisor

// Without Linux's /proc and namespaces, a supervisor has only process groups.

func confine(Job) error { return nil }

func killDescendants() {}

func (Limits) exceeded() (*LimitError, error) { return nil, nil }

type diskMeter struct{}

func newDiskMeter(Job) *diskMeter { return nil }

func (*diskMeter) sample() *Result { return nil }
