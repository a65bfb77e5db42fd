package supervisor

import (
	"cmp"
	"fmt"
	"time"
)

// ExitTimeout is how long a supervisor gets to clear up before it is killed.
const ExitTimeout = 10 * time.Second

// A Job is what Colony asks of a supervisor.
type Job struct {
	Args   []string
	Env    []string
	Path   []string // the machine's own folders, in which Args[0] and its interpreter are sought first
	Dir    string
	Port   int // the gateway's, if the supervisor is to open it
	Limits Limits
	User   User

	Writable []string // the folders in which it can write, all on one disk

	Services     []Service
	ReadyTimeout time.Duration
}

// User is who commands run as, on the host and inside alike.
type User struct {
	UID, GID int
	Switch   bool // it is not Colony's own
}

// A Result is a supervisor's answer.
type Result struct {
	ExitCode int
	Limit    *LimitError
	Service  *ServiceError
	DiskFull bool
}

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
