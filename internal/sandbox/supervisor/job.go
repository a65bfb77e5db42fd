package supervisor

import "time"

// ExitTimeout is how long a supervisor gets to clear up before it is killed.
const ExitTimeout = 10 * time.Second

// A Job is what Colony asks of a supervisor.
type Job struct {
	Args   []string
	Env    []string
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
