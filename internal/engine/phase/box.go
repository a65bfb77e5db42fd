package phase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
)

const housekeepingTimeout = 10 * time.Minute

// box is a sandbox around a checkout, with its own home and its own way out.
type box struct {
	*sandbox.Box
	home    string // on the host
	session *gateway.Session
}

// inBox opens a box for the length of use. The files are put in its home first.
func (a *attempt) inBox(ctx context.Context, c checkout, grant gateway.Access, files []file, use func(box) error) error {
	home, err := a.folder("home")
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := f.put(home); err != nil {
			return err
		}
	}
	borrowed, err := a.borrowed(ctx)
	if err != nil {
		return err
	}
	session := a.Gateway.Open(grant)
	defer session.Close()
	opened, err := a.Sandbox.Open(ctx, sandbox.Spec{
		Checkout: c.dir, ReadOnly: c.readOnly, Cache: c.cache, Home: home, Gateway: session,
		Expose: borrowed, Env: a.environment(), Image: a.run.Policy.Build.Image,
	})
	if image, unusable := errors.AsType[*sandbox.ImageError](err); unusable {
		return halt(run.NotReady, "The settings name an image that cannot be used.\n%s", markup.Fence(image.Error(), ""))
	}
	if err != nil {
		return err
	}
	defer opened.Close()
	err = use(box{Box: opened, home: home, session: session})
	if a.run.ID == 0 { // a checkup
		a.refused = append(a.refused, session.Refused()...)
		return err
	}
	return errors.Join(err, a.Store.RecordRefusals(context.WithoutCancel(ctx), a.run.ID, session.Refused()))
}

// environment is the repository's variables. Go must also be told which modules no public service knows.
func (a *attempt) environment() (env []string) {
	var private []string
	for _, name := range a.siblings() {
		private = append(private, "*/"+name, "*/"+name+".git")
	}
	if private != nil {
		env = []string{"GOPRIVATE=" + strings.Join(private, ",")}
	}
	for _, v := range a.run.Policy.Build.Env {
		env = append(env, v.Name+"="+v.Value)
	}
	return env
}

// file is context for an agent that is too large, or not text enough, for its prompt.
type file struct {
	name    string
	content []byte
	path    string // in place of content, for one that is too large for memory too
}

func (f file) put(home string) error {
	if f.path != "" {
		return os.Link(f.path, filepath.Join(home, f.name))
	}
	return os.WriteFile(filepath.Join(home, f.name), f.content, 0o644)
}

// capped keeps the start of a command's output.
type capped struct {
	text       strings.Builder
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	const limit = 8 << 20
	room := limit - c.text.Len()
	c.text.Write(p[:min(len(p), room)])
	c.overflowed = c.overflowed || len(p) > room
	return len(p), nil
}

func (c *capped) String() string { return c.text.String() }

// packageAccess is the network that everything but the default branch's setup gets.
func (a *attempt) packageAccess() gateway.Access {
	return gateway.Access{Hosts: slices.Concat(a.run.Policy.AllowedHosts, a.run.Policy.SetupHosts)}
}

// housekeep runs one of Colony's own git commands, which hostile settings in the checkout could stall.
func (a *attempt) housekeep(ctx context.Context, b box, activity string, args []string) error {
	ctx, cancel := context.WithTimeout(ctx, housekeepingTimeout)
	defer cancel()
	var complaint capped
	code, err := b.Run(ctx, sandbox.Command{Args: args, Stderr: &complaint})
	if err == nil && code != 0 {
		err = errors.New(markup.Cut(strings.TrimSpace(complaint.String()), 2000))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", activity, err)
	}
	return nil
}
