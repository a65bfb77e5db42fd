package sandbox

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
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

var (
	imageName = regexp.MustCompile(`^([a-zA-Z0-9][a-zA-Z0-9.-]*(:\d+)?/)?` + // the registry
		`[a-z0-9]+(([._/]|__|-+)[a-z0-9]+)*(:\w[\w.-]{0,127})?(@sha256:[0-9a-f]{64})?$`)
	// Podman takes these for a way to read an image from the host, not for a name with a tag.
	transport = regexp.MustCompile(
		`^(oci|oci-archive|dir|docker-archive|docker-daemon|containers-storage|sif|tarball|ostree|atomic):`)
)

// ValidImage reports whether a name is that of an image in a registry.
func ValidImage(name string) bool {
	return len(name) <= 255 && imageName.MatchString(name) && !transport.MatchString(name)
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
	output, err := e.run(ctx, nil, "image", "inspect", "--", name)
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

	locks  sync.Map // by name, a chan struct{}; whoever has sent on it may fetch
	usable sync.Map // the IDs that have passed check
}

// find describes an image. If it is missing, one caller at a time gets to fetch it.
func (i *images) find(ctx context.Context, name string, fetch func() error) (image, error) {
	stored, _ := i.locks.LoadOrStore(name, make(chan struct{}, 1))
	lock := stored.(chan struct{})
	select {
	case lock <- struct{}{}:
		defer func() { <-lock }()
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
	if _, known := i.usable.Load(b.image.ID); known {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	var stderr supervisor.Tail
	const script = "command -v sh && command -v git"
	code, err := b.Run(ctx, Command{Args: []string{"/bin/sh", "-c", script}, Stderr: &stderr})
	switch refusal, refused := errors.AsType[*ImageError](err); {
	case refused:
		return refusal
	case err != nil && ctx.Err() != nil:
		return err
	case err != nil:
		return &ImageError{b.spec.Image, "does not start: " + err.Error()}
	case code != 0:
		reason := "needs sh and git, for this machine's architecture. " + stderr.String()
		return &ImageError{b.spec.Image, strings.TrimSpace(reason)}
	}
	i.usable.Store(b.image.ID, true)
	return nil
}

// blank returns the image under the host's toolchains. It holds only their
// symlinks, which an engine cannot make as it does mounts.
func (i *images) blank(ctx context.Context, tools *toolchains) (image, error) {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	headers := []*tar.Header{{Typeflag: tar.TypeDir, Name: "etc/", Mode: 0o755}}
	links := tools.links()
	for _, link := range slices.Sorted(maps.Keys(links)) {
		if !within(link, mountPoints.tmp) {
			headers = append(headers, &tar.Header{Typeflag: tar.TypeSymlink, Name: link[1:], Linkname: links[link], Mode: 0o777})
		}
	}
	for _, header := range headers {
		if err := archive.WriteHeader(header); err != nil {
			return image{}, err
		}
	}
	if err := archive.Close(); err != nil {
		return image{}, err
	}
	name := fmt.Sprintf("localhost/colony-blank:%.8x", sha256.Sum256(layer.Bytes()))
	return i.find(ctx, name, func() error {
		_, err := i.engine.run(ctx, &layer, "import", "-", name)
		return err
	})
}

func (t *toolchains) links() map[string]string {
	links := maps.Clone(t.system.links)
	maps.Copy(links, t.extra.links)
	maps.DeleteFunc(links, func(link, _ string) bool { return shadowed(link) })
	return links
}
