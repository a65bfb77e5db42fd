package phase

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/push"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/suggest"
)

func init() { defined[run.PreparePhase] = prepare }

// preparation fills in a run's policy and base, one step at a time.
type preparation struct {
	attempt
	branches map[string]vcs.Commit
}

// prepare freezes the settings and the commits that the run stands on, and
// finds out what would make spending pointless before anything is spent.
func prepare(ctx context.Context, a attempt) (run.Outcome, error) {
	a.Run.Work.Base = run.Base{Threads: a.Run.Work.Threads, Spec: a.Run.Work.Spec}
	p := &preparation{attempt: a}
	steps := []func(context.Context) error{p.readSettings, p.trust, p.findAuthor}
	switch {
	case a.Run.Flow.OpensPull():
		steps = append(steps, p.standOnBase, p.refuseDuplicate, p.lintSpec, p.checkPush, p.findExtras,
			p.measureBase, p.trySpec)
	case a.Run.Flow.OnPull():
		steps = append(steps, p.standOnPull, p.checkPush, p.findExtras, p.measureBase)
	default:
		steps = append(steps, p.standOnBase)
	}
	for _, step := range append(steps, p.fetchImages) {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return run.Prepared{Policy: a.Run.Policy, Base: a.Run.Work.Base}, nil
}

// frozen reports whether the run has been prepared before, and so keeps its policy.
func (p *preparation) frozen() bool { return p.Run.Work.Overtaken > 0 || p.Run.Work.Stale }

func (p *preparation) readSettings(ctx context.Context) error {
	if p.frozen() {
		return nil
	}
	files, err := p.Target.Settings(ctx, p.Repo)
	if err != nil {
		return err
	}
	if p.Run.Policy, err = config.Parse(files...); err != nil {
		return job.Halt(run.NotReady, "The settings have an error.\n%s", markup.Fence(err.Error(), ""))
	}
	p.Run.Policy.Timeouts.Idle = cmp.Or(p.Run.Request.Checkout().Idle, p.Run.Policy.Timeouts.Idle)
	if !p.Run.Flow.CallsAgents() {
		return nil
	}
	return call.CheckRunners(ctx, p.Job)
}

// trust stands the run on the default branch, and completes its policy from there.
func (p *preparation) trust(ctx context.Context) error {
	name, err := p.Target.DefaultBranch(ctx, p.Repo)
	if err != nil {
		return err
	}
	if p.branches, err = p.Fetch(ctx); err != nil {
		return err
	}
	tip, exists := p.branches[name]
	if !exists {
		return job.Halt(run.NotReady, "The repository is empty: `%s` has no commit to build on.", name)
	}
	work := &p.Run.Work
	work.BaseBranch, work.Trusted, work.MergeBase, work.Start = name, tip, tip, tip

	tree, err := p.Mirror.Tree(ctx, tip)
	if err != nil || p.frozen() {
		return err
	}
	if err := instructions.CheckOverrides(tree); err != nil {
		return job.Halt(run.NotReady, "%v.", err)
	}
	subjects, err := p.Mirror.Subjects(ctx, tip)
	p.Run.Policy.Build, p.Run.Policy.Convention = detect.Resolve(p.Run.Policy.Build,
		tree), convention.Detect(subjects, tree)
	return err
}

func (p *preparation) findAuthor(ctx context.Context) (err error) {
	p.Run.Work.Author, err = p.Target.Author(ctx, p.Repo)
	return err
}

// standOnBase moves the run from the default branch to the one that the request or the settings name.
func (p *preparation) standOnBase(context.Context) error {
	work := &p.Run.Work
	name := cmp.Or(p.Run.Request.Base, p.Run.Policy.Base, work.BaseBranch)
	tip, exists := p.branches[name]
	if !exists {
		nearest := suggest.Nearest(name, slices.Sorted(maps.Keys(p.branches)))
		return job.Halt(run.NotReady, "There is no branch %s to build on. The nearest is %s.",
			p.Text.Code(name, 200), p.Text.Code(nearest, 200))
	}
	work.BaseBranch, work.MergeBase, work.Start, work.SideBranch = name, tip, tip, name != work.BaseBranch
	return nil
}

func (p *preparation) refuseDuplicate(ctx context.Context) error {
	return push.RefuseDuplicate(ctx, p.Job, p.branches, "")
}

// checkPush finds what would make the run's push impossible, and whether its commits must be signed.
func (p *preparation) checkPush(ctx context.Context) error {
	work := &p.Run.Work
	if !p.Run.MayPush() || work.Fork {
		return nil
	}
	lacking, err := p.Target.LackingPermissions(ctx, p.Repo)
	for _, needed := range []string{"contents: write", "pull_requests: write", "checks: write"} {
		if slices.Contains(lacking, needed) {
			return job.Halt(run.NotReady, "The App's installation lacks the permission `%s`, "+
				"so Colony could not deliver any work. An owner can grant it.", needed)
		}
	}
	if err != nil {
		return err
	}
	planned := pr.PlannedPush{
		Branch: work.Branch, Merges: work.Merging(), Email: work.Author.Email, Message: naming.TitleMessage(p.Job),
	}
	if planned.Creates = p.Run.Flow.OpensPull(); planned.Creates {
		planned.Branch = naming.Branch(p.Job, p.branches)
	}
	rules, err := p.Target.PushRules(ctx, p.Repo, planned.Branch)
	if err != nil {
		return err
	}
	onBase, err := p.Target.Rules(ctx, p.Repo, work.BaseBranch)
	if err != nil {
		return err
	}
	planned.Signed = onBase.Signatures || rules.Signatures
	if obstacle := rules.Obstacle(planned); obstacle != "" {
		return job.Halt(run.NotReady, "%s", obstacle)
	}
	if work.Signed, work.MessageRules = planned.Signed, rules.Messages; !work.Signed {
		return nil
	}
	return push.TrySigning(ctx, p.Job)
}

// checkGrants decides whether the run gets its repository's. What setup fetches can end up
// in a pull request, so a public repository gets none, and nor does code from a fork.
func (p *preparation) checkGrants(ctx context.Context) (err error) {
	if len(p.RepoGrants()) > 0 && !p.Run.Work.Fork {
		p.Run.Work.Granted, err = p.Target.IsPrivate(ctx, p.Repo)
	}
	return err
}

func (p *preparation) findExtras(ctx context.Context) error {
	if err := p.checkGrants(ctx); err != nil {
		return err
	}
	return checkout.FindExtras(ctx, p.Job)
}

func (p *preparation) measureBase(ctx context.Context) error {
	if p.Run.OnlyMerges() {
		return nil
	}
	return p.gates.MeasureBase(ctx)
}

const maxImages, maxImagesNamed = 10, 50

// fetchImages downloads the request's images on the host, since the sandbox cannot reach GitHub.
func (p *preparation) fetchImages(ctx context.Context) error {
	addresses := markup.Images(p.Run.Request.Body)
	for _, comment := range p.Run.Request.Comments {
		addresses = append(addresses, markup.Images(comment.Body)...)
	}
	if len(addresses) == 0 {
		return nil
	}
	download, err := p.Target.Attachments(ctx, p.Repo, p.Run.Request.Number)
	if err != nil {
		return err
	}
	fetched := 0
	for _, address := range addresses[:min(len(addresses), maxImagesNamed)] {
		image := run.Image{Address: address}
		var content []byte
		err := fmt.Errorf("only %d are fetched", maxImages)
		if fetched < maxImages {
			content, err = download(address)
		}
		switch format := strings.TrimPrefix(http.DetectContentType(content), "image/"); {
		case err != nil:
			image.Unseen = err.Error()
		case !slices.Contains([]string{"png", "jpeg", "gif", "webp"}, format):
			image.Unseen = "it is not a PNG, JPEG, GIF or WebP file"
		default:
			fetched++
			image.File = fmt.Sprintf("image-%d.%s", fetched, format)
			p.Keep(image.File, content)
		}
		p.Run.Work.Images = append(p.Run.Work.Images, image)
	}
	return ctx.Err()
}
