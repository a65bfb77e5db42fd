package supervisor

import (
	"cmp"
	"fmt"
)

// Limits bound one command with all its descendants. A zero field takes its
// default. Memory, processes and disk are sampled, and only on Linux.
type Limits struct {
	Memory    int64 // bytes; 8 GiB
	Processes int64 // each thread counts as one; 4096
	Disk      int64 // bytes in the files that it has written and not removed; 20 GiB
	Output    int64 // bytes of standard output and error together; 256 MiB
}

// WithDefaults fills in the zero fields.
func (l Limits) WithDefaults() Limits {
	return Limits{
		Memory:    cmp.Or(l.Memory, 8<<30),
		Processes: cmp.Or(l.Processes, 4096),
		Disk:      cmp.Or(l.Disk, 20<<30),
		Output:    cmp.Or(l.Output, 256<<20),
	}
}

// Resource names something that Limits bounds.
type Resource string

// The resources.
const (
	Memory    Resource = "memory"
	Processes Resource = "processes"
	Disk      Resource = "disk"
	Output    Resource = "output"
)

// LimitError says that a command was ended for passing a limit.
type LimitError struct {
	Resource Resource
	Limit    int64
}

func (e *LimitError) Error() string {
	if e.Resource == Processes {
		return fmt.Sprintf("the command passed its limit of %d processes and threads", e.Limit)
	}
	return fmt.Sprintf("the command passed its limit of %.4g MiB of %s", float64(e.Limit)/(1<<20), e.Resource)
}
