package supervisor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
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

const (
	pollEvery = 100 * time.Millisecond
	// startupGrace is how long a service without a Ready command is given to fail.
	startupGrace = 250 * time.Millisecond
)

// A script is a shell command whose output is kept apart from the command's.
type script struct {
	*child
	output *recording
}

func startScript(started *children, text string) (script, error) {
	nothing, err := os.Open(os.DevNull)
	if err != nil {
		return script{}, err
	}
	defer nothing.Close()
	near, far, err := os.Pipe()
	if err != nil {
		return script{}, err
	}
	defer far.Close()
	shell, err := started.start([]string{"/bin/sh", "-c", text}, nothing.Fd(), far.Fd(), far.Fd())
	if err != nil {
		near.Close()
		return script{}, err
	}
	return script{shell, record(near)}, nil
}

type runningService struct {
	Service
	script
}

type runningServices []runningService

// startServices starts all before it waits for any, so that one may wait for another.
func startServices(started *children, services []Service, timeout time.Duration) (runningServices, *ServiceError) {
	var all runningServices
	for _, service := range services {
		run, err := startScript(started, service.Run)
		if err != nil {
			return nil, &ServiceError{Name: service.Name, Reason: "could not start: " + err.Error()}
		}
		all = append(all, runningService{service, run})
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	for _, service := range all {
		go func() {
			if <-service.exited; service.failed() {
				cancel()
			}
		}()
	}
	settled := time.Now().Add(startupGrace)
	for _, service := range all {
		if service.Ready == "" {
			time.Sleep(time.Until(settled))
			continue
		}
		if said, ready := service.await(ctx, started); !ready {
			if failure := all.failure(); failure != nil {
				return nil, failure
			}
			output := strings.TrimSpace(service.output.stop() + "\n" + said)
			return nil, &ServiceError{service.Name, fmt.Sprintf("was not ready after %s", timeout), output}
		}
	}
	return all, all.failure()
}

// await repeats the Ready command, and returns what it said last.
func (s runningService) await(ctx context.Context, started *children) (said string, ready bool) {
	for ctx.Err() == nil {
		check, err := startScript(started, s.Ready)
		if err != nil {
			said = err.Error()
		} else {
			select {
			case <-check.exited:
			case <-ctx.Done():
				return said, false
			}
			if said = check.output.stop(); !check.failed() {
				return said, true
			}
		}
		time.Sleep(pollEvery)
	}
	return said, false
}

func (all runningServices) failure() *ServiceError {
	for _, service := range all {
		if service.failed() {
			return &ServiceError{service.Name, fmt.Sprintf("exited %d", service.code), service.output.stop()}
		}
	}
	return nil
}
