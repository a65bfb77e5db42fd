package prepare

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// Reread brings a run up to date with what people have said and edited since it was prepared.
func Reread(ctx context.Context, j *job.Job) error {
	p := &preparation{Job: j, gates: &gates.Runner{Job: j}}
	if err := p.read(ctx); err != nil || !j.Run.Flow.OpensPull() {
		return err
	}
	return p.refreeze(ctx)
}

// refreeze takes up a spec that a maintainer has edited, unless that has made it unusable.
func (p *preparation) refreeze(ctx context.Context) (err error) {
	written, s := p.IssueSpec(ctx), &p.Run.Work.Spec
	if written.Err() != nil {
		return nil //nolint:nilerr // the builder still reads it, as prose
	}
	now := spec.Freeze(written)
	if s.Verification = now.Verification; len(now.Exclusions) > 0 || !s.ByAgent.Exclusions {
		s.Exclusions, s.Excluded, s.ByAgent.Exclusions = now.Exclusions, now.Excluded, false
	}
	if (len(now.Criteria) > 0 || !s.ByAgent.Criteria) && !slices.Equal(now.Criteria, s.Criteria) {
		s.Criteria, s.ByAgent.Criteria = now.Criteria, false
		s.OnBase, err = p.gates.CriteriaOnBase(ctx, *s)
	}
	return err
}

func (p *preparation) read(ctx context.Context) error {
	if p.Run.OnlyMerges() || !p.Run.Flow.CallsAgents() {
		return nil
	}
	now, err := p.Target.Discussion(ctx, p.Change, p.Run)
	if err != nil {
		return err
	}
	p.Run.Inform(now)
	if last := p.Run.Work.LastReview; last != nil {
		settled := *last
		settled.Resolved, p.Run.Work.LastReview = nil, &settled
		for _, t := range now.Threads {
			if t.Finding != "" && (t.Resolved || t.VotedDown) {
				settled.Resolved = append(settled.Resolved, t.Finding)
			}
		}
	}
	if p.Run.Flow == run.ReviseFlow && p.Run.OnAssignment() &&
		len(p.Run.Work.Waiting())+len(p.Run.Work.Pending())+len(p.Run.Request.Instruction) == 0 {
		return job.Conclude(run.NothingToDo, "No thread is waiting for an answer, so there is nothing to revise.")
	}
	return p.fetchAttachments(ctx)
}

const maxAttachments, maxAttachmentsNamed = 10, 50

var fileLink = regexp.MustCompile(`https?://[^/\s]+/(?:user-attachments|[\w.-]+/[\w.-]+)/files/\d+/[^\s)>"']+`)

// attached lists the addresses in the task, and then in what has been said, latest first.
func attached(r run.Run) (addresses []string) {
	texts := []string{r.Request.Body, r.Request.Instruction}
	for _, m := range slices.Backward(r.Work.Remarks) {
		texts = append(texts, m.Text)
	}
	said := slices.Concat(r.Request.Comments, r.Work.OnPull)
	for _, t := range slices.Concat(r.Work.OtherThreads, r.Work.Threads) {
		said = append(said, t.Comments...)
	}
	for _, c := range slices.Backward(said) {
		if !strings.HasSuffix(c.Author, "[bot]") { // their badges are not worth a place
			texts = append(texts, c.Body)
		}
	}
	for _, linked := range r.Work.Linked {
		texts = append(texts, linked.Body)
	}
	for _, text := range texts {
		for _, address := range append(markup.Images(text), fileLink.FindAllString(text, -1)...) {
			if !slices.Contains(addresses, address) && len(addresses) < maxAttachmentsNamed {
				addresses = append(addresses, address)
			}
		}
	}
	return addresses
}

// fetchAttachments downloads the new ones on the host, since the sandbox cannot reach GitHub.
func (p *preparation) fetchAttachments(ctx context.Context) error {
	work := &p.Run.Work
	addresses := collect.Without(attached(p.Run),
		collect.Texts(work.Attachments, func(a run.Attachment) string { return a.Address }), strings.Clone)
	if len(addresses) == 0 {
		return nil
	}
	places := []int{p.Run.Request.Number, p.Number}
	for _, linked := range work.Linked {
		places = append(places, linked.Number)
	}
	download, err := p.Target.Attachments(ctx, p.Repo,
		collect.Filter(slices.Compact(places), func(number int) bool { return number > 0 })...)
	if err != nil {
		return err
	}
	fetched := len(collect.Filter(work.Attachments, func(a run.Attachment) bool { return a.File != "" }))
	for _, address := range addresses {
		a := run.Attachment{Address: address}
		var content []byte
		err := fmt.Errorf("only %d are fetched", maxAttachments)
		if fetched < maxAttachments {
			content, err = download(address)
		}
		if err == nil {
			a.File, content, err = p.asFile(fetched+1, address, content)
		}
		if err != nil {
			a.Unseen = err.Error()
		} else {
			fetched++
			p.Keep(a.File, content)
		}
		work.Attachments = collect.Append(work.Attachments, a)
	}
	return ctx.Err()
}

func (p *preparation) asFile(n int, address string, content []byte) (name string, _ []byte, _ error) {
	kind := http.DetectContentType(content)
	switch format := strings.TrimPrefix(kind, "image/"); {
	case collect.OneOf(format, "png", "jpeg", "gif", "webp"):
		return fmt.Sprintf("image-%d.%s", n, format), content, nil
	case !fileLink.MatchString(address):
		return "", nil, errors.New("it is not a PNG, JPEG, GIF or WebP file")
	case !strings.HasPrefix(kind, "text/"):
		return "", nil, errors.New("it is neither text nor a picture")
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), content)
	return fmt.Sprintf("attachment-%d.txt", n), []byte(p.Redact(markup.VisibleCharacters(string(text)))), err
}
