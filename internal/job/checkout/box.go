package checkout

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/toolchain"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// Box is a sandbox around a checkout, with its own home and its own way out.
type Box struct {
	*sandbox.Box
	HostHome string
	Session  *gateway.Session

	job      *job.Job
	checkout *Checkout
}

// Open keeps a box for the length of use. The files are put in its home first.
func (c *Checkout) Open(ctx context.Context, access gateway.Access, files []job.File, use func(Box) error) error {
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
	spec := sandbox.Spec{
		Checkout: c.Dir, Base: c.base, ReadOnly: c.readOnly, Cache: c.Cache, Home: home, Gateway: session,
		Expose: objects, Env: environment(j), Image: j.Run.Policy.Build.Image,
	}
	if err := toolchain.AddTo(ctx, j, &spec); err != nil {
		return err
	}
	opened, err := j.Sandbox.Open(ctx, spec)
	if image, unusable := errors.AsType[*sandbox.ImageError](err); unusable {
		return job.Halt(run.NotReady, "The settings name an image that cannot be used.\n%s", markup.Fence(image.Error(), ""))
	}
	if err != nil {
		return err
	}
	defer opened.Close()
	err = use(Box{Box: opened, HostHome: home, Session: session, job: j, checkout: c})
	if j.Run.ID == 0 { // a checkup
		j.Refused = append(j.Refused, session.Refused()...)
		return err
	}
	return errors.Join(err, j.Store.RecordRefusals(context.WithoutCancel(ctx), j.Run.ID, session.Refused()))
}

func put(f job.File, at string) error {
	if err := os.MkdirAll(filepath.Dir(at), 0o755); err != nil {
		return err
	}
	switch {
	case f.Path != "":
		return os.Link(f.Path, at)
	case bytes.HasPrefix(f.Content, []byte("#!")):
		return os.WriteFile(at, f.Content, 0o755)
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

// Killed is a shell's exit code for SIGKILL.
const Killed = 128 + 9

var errTimedOut = errors.New("it timed out")

// Git runs one of Colony's own git commands, which hostile settings in the checkout could stall.
func (b Box) Git(ctx context.Context, activity string, args []string) error {
	return b.git(ctx, activity, sandbox.Command{Args: args})
}

// Clean removes what commands have left since setup.
func (b Box) Clean(ctx context.Context) error {
	return b.Git(ctx, "cleaning the checkout", workspace.CleanCommand())
}

// Try checks out a commit with some files laid over it.
func (b Box) Try(ctx context.Context, over vcs.Commit, files []workspace.File) error {
	args, input := workspace.TryCommand(over, files)
	b.checkout.untouched = false
	return b.git(ctx, "changing files for a trial", sandbox.Command{Args: args, Stdin: bytes.NewReader(input)})
}

func (b Box) git(ctx context.Context, activity string, command sandbox.Command) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	var complaint Output
	command.Stderr, command.Own = &complaint, true
	code, err := b.Run(ctx, command)
	if err == nil && code != 0 {
		err = errors.New(markup.Cut(strings.TrimSpace(complaint.String()), 2000))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", activity, err)
	}
	return nil
}

// Shell runs one of the repository's commands, within the policy's timeout unless it has its own.
// Being stopped by a limit, or by a service, is its result and not an error.
func (b Box) Shell(ctx context.Context, command sandbox.Command, timeout time.Duration) (code int, stopped, err error) {
	timeout = cmp.Or(timeout, b.job.Run.Policy.Timeouts.Gate)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer b.job.Clock.AfterFunc(timeout, func() { cancel(fmt.Errorf("%w after %s", errTimedOut, timeout)) }).Stop()
	code, err = b.Run(ctx, command)
	if service, failed := errors.AsType[*sandbox.ServiceError](err); failed {
		return Killed, fmt.Errorf("%w\n%s", service, service.Output), nil
	}
	if errors.As(err, new(*sandbox.LimitError)) || errors.Is(err, errTimedOut) {
		return Killed, err, nil
	}
	return code, nil, err
}

// Gate runs a gate as a command that already has its variables and services, and reads the reports that it leaves.
func (b Box) Gate(ctx context.Context, g evidence.Gate, command sandbox.Command) (evidence.GateResult, error) {
	command.Args = []string{"sh", "-c", g.Command}
	if g.Dir != "" {
		command.Args = []string{"sh", "-c", `cd "./$1" && exec sh -c "$2"`, "colony", g.Dir, g.Command}
	}
	return b.logged(ctx, g, command, testoutput.ReportsCommand())
}

// Format runs the repository's formatter on an agent's work. If it fails, the gates will say why.
func (b Box) Format(ctx context.Context) error {
	formatter := evidence.Gate{Name: "format", Command: b.job.Run.Policy.Build.Format}
	if formatter.Command == "" {
		return nil
	}
	if err := b.Git(ctx, "listing the files to format", workspace.BeforeFormatCommand(b.job.Run.Work.Head)); err != nil {
		return err
	}
	command := sandbox.Command{Args: workspace.FormatCommand(formatter.Command)}
	if _, err := b.logged(ctx, formatter, command, nil); err != nil {
		return err
	}
	return b.Git(ctx, "undoing the formatter's other changes", workspace.AfterFormatCommand())
}

// logged runs a command for its result, and then, unless that is nil, another that prints its reports.
func (b Box) logged(
	ctx context.Context, g evidence.Gate, command sandbox.Command, reports []string,
) (evidence.GateResult, error) {
	defer b.job.Doing(ctx, "Running "+g.Name+": "+g.Command)()
	output, started := testoutput.New(), time.Now()
	command.Stdout, command.Stderr = output, output
	code, stopped, err := b.Shell(ctx, command, g.Timeout)
	took := time.Since(started)
	if err == nil && stopped == nil && reports != nil {
		output.CatchUp()
		_, _, err = b.Shell(ctx, sandbox.Command{Args: reports, Stdout: output}, 0)
	}
	if err != nil {
		return evidence.GateResult{}, fmt.Errorf("running %s: %w", g.Name, err)
	}
	if stopped != nil {
		fmt.Fprintf(output, "\ncolony: %v\n", stopped)
	}
	result := output.Result(g, code, errors.Is(stopped, errTimedOut), took)
	if stopped != nil {
		result.Tests = nil // they did not all run, so they explain nothing
	}
	if result.Excerpt = b.job.Redact(result.Excerpt); untrustedCertificate.MatchString(result.Excerpt) {
		result.Excerpt += "\ncolony: if a proxy or a registry has its own authority, put its certificate in COLONY_CA_FILE"
	}
	b.job.Logf("$ %s\n%s\n%s: %s\n\n", g.Command, output.Excerpt(), g.Name, result.Describe())
	return result, nil
}

var untrustedCertificate = regexp.MustCompile(`(?i)signed by unknown authority|unable to get (local )?issuer|` +
	`self.signed.cert|certificate.verify.failed|unable.to.verify.(the first|leaf)|PKIX path building|UnknownIssuer`)

// Output keeps the first 8 MiB of what a command prints.
type Output struct {
	text       strings.Builder
	Overflowed bool
}

func (o *Output) Write(p []byte) (int, error) {
	room := 8<<20 - o.text.Len()
	o.text.Write(p[:min(len(p), room)])
	o.Overflowed = o.Overflowed || len(p) > room
	return len(p), nil
}

func (o *Output) String() string { return o.text.String() }
