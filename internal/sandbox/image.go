package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
)

// pullTimeout is how long a missing image may take to arrive.
const pullTimeout = 20 * time.Minute

// ImageError says that a Spec's image cannot be used.
type ImageError struct {
	Image  string
	Reason string // follows the name in a sentence; it may quote the registry or the image
}

func (e *ImageError) Error() string { return fmt.Sprintf("the image %q %s", e.Image, e.Reason) }

var imageName = regexp.MustCompile(`^` +
	`([a-zA-Z0-9][a-zA-Z0-9.-]*(:[0-9]+)?/)?` + // registry
	`[a-z0-9]+([._-]+[a-z0-9]+)*(/[a-z0-9]+([._-]+[a-z0-9]+)*)*` +
	`(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?$`)

// transports are the prefixes with which Podman reads an image from the host.
// "oci:app" has the form of a name and a tag.
var transports = []string{
	"atomic", "containers-storage", "dir", "docker-archive", "docker-daemon", "oci", "oci-archive", "ostree", "sif", "tarball",
}

func checkImageName(name string) error {
	prefix, _, tagged := strings.Cut(name, ":")
	if len(name) > 512 || !imageName.MatchString(name) || tagged && slices.Contains(transports, prefix) {
		return &ImageError{name, "is not a name in a registry, such as node:22 or registry.example/team/ci:1"}
	}
	return nil
}

// image is what an engine says of one.
type image struct {
	ID     string
	Config struct {
		Env     []string
		Volumes map[string]struct{}
	}
}

func (e engine) inspect(ctx context.Context, name string) (image, error) {
	output, err := e.ask(ctx, nil, "image", "inspect", "--", name)
	if err != nil {
		return image{}, err
	}
	var found []image
	if err := json.Unmarshal(output, &found); err != nil || len(found) != 1 || found[0].ID == "" {
		return image{}, errors.Join(fmt.Errorf("%s did not describe %s", e.program, name), err)
	}
	return found[0], nil
}

// images are those of one engine.
type images struct {
	engine      engine
	pullTimeout time.Duration

	mu     sync.Mutex
	turns  map[string]chan struct{} // by name; whoever has sent may fetch
	usable map[string]bool          // by ID
}

func newImages(e engine) *images {
	return &images{engine: e, pullTimeout: pullTimeout, turns: map[string]chan struct{}{}, usable: map[string]bool{}}
}

// find describes an image. If it is missing, one caller at a time gets to fetch it.
func (i *images) find(ctx context.Context, name string, fetch func() error) (image, error) {
	i.mu.Lock()
	if i.turns[name] == nil {
		i.turns[name] = make(chan struct{}, 1)
	}
	turn := i.turns[name]
	i.mu.Unlock()
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return image{}, context.Cause(ctx)
	}
	if found, err := i.engine.inspect(ctx, name); err == nil {
		return found, nil
	}
	if err := fetch(); err != nil {
		return image{}, err
	}
	return i.engine.inspect(ctx, name)
}

func (i *images) named(ctx context.Context, name string) (image, error) {
	return i.find(ctx, name, func() error {
		err := i.engine.pull(ctx, name, i.pullTimeout)
		if err != nil && ctx.Err() == nil {
			return &ImageError{name, "could not be pulled: " + err.Error()}
		}
		return err
	})
}

// check sees, once for each image, that Colony's own scripts can run in it.
func (i *images) check(ctx context.Context, b *Box) error {
	i.mu.Lock()
	known := i.usable[b.image.ID]
	i.mu.Unlock()
	if known {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var complaint supervisor.Tail
	code, err := b.Run(ctx, Command{Args: []string{"/bin/sh", "-c", "command -v sh && command -v git"}, Stderr: &complaint})
	switch refusal, refused := errors.AsType[*ImageError](err); {
	case refused:
		return refusal
	case err != nil && ctx.Err() != nil:
		return err
	case err != nil:
		return &ImageError{b.spec.Image, "does not start: " + err.Error()}
	case code != 0:
		return &ImageError{b.spec.Image, strings.TrimSpace("needs sh and git, for this machine's architecture. " + complaint.String())}
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	i.usable[b.image.ID] = true
	return nil
}
