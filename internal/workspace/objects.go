package workspace

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// objectsIdle is how long a reader's git waits for another question.
const objectsIdle = 250 * time.Millisecond

// objects reads a repository's through one git, since a large change has thousands. It is safe for concurrent use.
type objects struct {
	git git

	mu      sync.Mutex
	running *exec.Cmd // nil while idle
	ask     io.WriteCloser
	answers *bufio.Reader
	idle    *time.Timer
}

var errNoObject = errors.New("there is no such object")

// read returns the content of the object with a name that git understands.
func (o *objects) read(ctx context.Context, name string) (content []byte, err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.running == nil {
		err = o.start()
	}
	if err == nil {
		process := o.running.Process
		release := context.AfterFunc(ctx, func() { _ = process.Kill() }) // it may have ended
		content, err = o.exchange(name)
		if o.idle.Reset(objectsIdle); !release() || (err != nil && !errors.Is(err, errNoObject)) {
			o.stop()
		}
	}
	if ctx.Err() != nil {
		return nil, fmt.Errorf("git cat-file: %w", context.Cause(ctx))
	} else if err != nil {
		return nil, &GitError{"cat-file", name + ": " + err.Error()}
	}
	return content, nil
}

func (o *objects) start() error {
	cmd := exec.Command("git", "cat-file", "--batch")
	cmd.Dir, cmd.Env, cmd.SysProcAttr = o.git.dir, o.git.environment(), diesWithColony()
	ask, err := cmd.StdinPipe()
	answers, failed := cmd.StdoutPipe()
	if err = errors.Join(err, failed); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	o.running, o.ask, o.answers = cmd, ask, bufio.NewReader(answers)
	o.idle = time.AfterFunc(objectsIdle, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.running == cmd {
			o.stop()
		}
	})
	return nil
}

func (o *objects) stop() {
	_, _ = o.running.Process.Kill(), o.running.Wait() // it only reads
	o.running = nil
}

func (o *objects) exchange(name string) ([]byte, error) {
	if strings.Contains(name, "\n") {
		return nil, errNoObject
	}
	if _, err := io.WriteString(o.ask, name+"\n"); err != nil {
		return nil, err
	}
	header, err := o.answers.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var id, kind string
	var size int
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil {
		return nil, errNoObject
	}
	if size > maxOutput {
		return nil, errTooMuchOutput
	}
	content := make([]byte, size+1) // and a newline
	_, err = io.ReadFull(o.answers, content)
	return content[:size], err
}
