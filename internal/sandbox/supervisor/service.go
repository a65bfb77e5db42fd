package supervisor

import (
	"fmt"
)

// Service is a server that a command needs, such as a database. Run and Ready
// are shell commands, with the command's environment and working directory.
type Service struct {
	Name  string
	Run   string // if it exits 0, it is taken to have left a daemon behind
	Ready string // repeated until it exits 0; may be empty
}

// ServiceError says that a service failed, or was never ready.
type ServiceError struct {
	Name   string
	Reason string // follows the name in a sentence: "exited 1"
	Output string // the end of what it printed, which is as untrusted as the command
}

func (e *ServiceError) Error() string { return fmt.Sprintf("the service %s %s", e.Name, e.Reason) }
