package checkout

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
)

// Box is a sandbox around a checkout, with its own home and its own way out.
type Box struct {
	*sandbox.Box
	HostHome string
	Session  *gateway.Session

	job *job.Job
}

// Open keeps a box for the length of use. The files are put in its home first.
func (c Checkout) Open(ctx context.Context, access gateway.Access, files []job.File, use func(Box) error) error {
	j := c.job
	home, err := j.Folder("home")
	if err != nil {
		return err
	}
	for _, f := range files {
		if err := put(f, filepath.Join(home, f.Name)); err != nil {
			return err
		}
	}
	objects, err := objectFolders(ctx, j)
	if err != nil {
		return err
	}
	session := j.Gateway.Open(access)
	defer session.Close()
	opened, err := j.Sandbox.Open(ctx, sandbox.Spec{
		Checkout: c.Dir, ReadOnly: c.readOnly, Cache: c.Cache, Home: home, Gateway: session,
		Expose: objects, Env: environment(j), Image: j.Run.Policy.Build.Image,
	})
	if image, unusable := errors.AsType[*sandbox.ImageError](err); unusable {
		return job.Halt(run.NotReady, "The settings name an image that cannot be used.\n%s", markup.Fence(image.Error(), ""))
	}
	if err != nil {
		return err
	}
	defer opened.Close()
	err = use(Box{Box: opened, HostHome: home, Session: session, job: j})
	if j.Run.ID == 0 { // a checkup
		j.Refused = append(j.Refused, session.Refused()...)
		return err
	}
	return errors.Join(err, j.Store.RecordRefusals(context.WithoutCancel(ctx), j.Run.ID, session.Refused()))
}

func put(f job.File, at string) error {
	if f.Path != "" {
		return os.Link(f.Path, at)
	}
	return os.WriteFile(at, f.Content, 0o644)
}

// environment is the repository's variables. Go must also be told which modules no public service knows.
func environment(j *job.Job) (env []string) {
	var private []string
	for _, name := range j.Siblings() {
		private = append(private, "*/"+name, "*/"+name+".git")
	}
	if private != nil {
		env = []string{"GOPRIVATE=" + strings.Join(private, ",")}
	}
	for _, v := range j.Run.Policy.Build.Env {
		env = append(env, v.Name+"="+v.Value)
	}
	return env
}

// Services lists those that the repository's commands find running.
func (b Box) Services() (services []sandbox.Service) {
	for _, s := range b.job.Run.Policy.Build.Services {
		services = append(services, sandbox.Service(s))
	}
	return services
}
